"""What a change brings: data that crosses files, callers, lost escaping, and what is no news."""

# ruff: noqa: E501

import pytest

from bot.check.new_findings import new_findings
from bot.config.settings import Settings
from tests.check.test_new_findings import Files, changes, findings

VIEW = """\
from shop.orders import find_orders

def search(request):
    return JsonResponse(find_orders(request.GET["name"]))
"""
SAFE = 'def find_orders(name):\n    return db.execute("SELECT * FROM orders WHERE name = %s", [name])\n'
UNSAFE = "def find_orders(name):\n    return db.execute(f\"SELECT * FROM orders WHERE name = '{name}'\")\n"


def brought(before, after):
    return [
        f"{finding.severity} {finding.rule.removeprefix('security/')} {finding.place}"
        for finding in findings(before, after)
    ]


def test_a_new_handler_is_followed_into_an_old_file():
    base = {"shop/orders.py": UNSAFE}
    [finding] = findings(base, base | {"shop/views.py": VIEW})
    assert (finding.is_error, finding.place) == (True, "shop/views.py:4")
    assert finding.message == (
        "Request data from `request.GET` (line 4) reaches `execute` (`shop/orders.py`, line 2) as part of a SQL statement."
    )
    assert [(hop.path, hop.line) for hop in finding.trace] == [("", 4), ("", 4), ("shop/orders.py", 2)]


def test_a_function_that_becomes_unsafe_is_traced_to_its_old_callers():
    base = {"shop/views.py": VIEW, "shop/orders.py": SAFE}
    [finding] = findings(base, base | {"shop/orders.py": UNSAFE})
    assert (finding.is_error, finding.place, finding.trace[0].path) == (True, "shop/orders.py:2", "shop/views.py")


def test_callers_in_the_same_file_count_however_long_the_function_is():
    padding = "".join(f"    step_{number}()\n" for number in range(200))
    before, after = (
        text.replace("    return", padding + "    return") + VIEW.partition("\n")[2] for text in (SAFE, UNSAFE)
    )
    assert brought({"a.py": before}, {"a.py": after}) == ["error sql-injection a.py:202"]


def test_data_that_another_file_uses_many_times_is_one_finding():
    twice = UNSAFE.replace("    return ", "    ") + UNSAFE.partition("\n")[2]
    base = {"shop/views.py": VIEW, "shop/orders.py": SAFE}
    assert brought(base, base | {"shop/orders.py": twice}) == ["error sql-injection shop/orders.py:2"]


def test_a_function_that_no_request_reaches_gets_a_warning():
    assert brought({}, {"shop/orders.py": UNSAFE}) == ["warning sql-injection shop/orders.py:2"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (
            {
                "routes.js": "const { Team } = require('./team');\napp.get('/', (req, res) => Team.get(req.query.id));",
                "team.js": "class Team {\n  static get(id) {\n    return db.query(`SELECT * FROM t WHERE id = ${id}`);\n  }\n}",
            },
            "team.js:3",
        ),
        (
            {
                "src/a.controller.ts": "import { OrdersService } from '@/orders.service';\nclass A {\n"
                "  constructor(private orders: OrdersService) {}\n"
                "  @Get()\n  list(@Query('q') q: string) {\n    return this.orders.search(q);\n  }\n}",
                "src/orders.service.ts": "export class OrdersService {\n  async search(q: string): Promise<Order[]> {\n"
                "    return this.db.query(`SELECT * FROM t WHERE q = '${q}'`);\n  }\n}",
            },
            "src/orders.service.ts:3",
        ),
        (
            {
                "Web.java": "class Web {\n  private OrderService orders;\n"
                "  @GetMapping\n  public Order list(@RequestParam String q) {\n    return orders.search(q);\n  }\n}",
                "OrderService.java": "interface OrderService {\n  Order search(String q);\n}",
                "OrderServiceImpl.java": "class OrderServiceImpl {\n  private OrderDao dao;\n"
                "  public Order search(String q) {\n    return dao.load(q.trim());\n  }\n}",
                "OrderDao.java": 'class OrderDao {\n  Order load(String q) {\n    return s.executeQuery("SELECT a FROM " + q);\n  }\n}',
            },
            "OrderDao.java:3",
        ),
        (
            {
                "Web.cs": "class Web(IOrders orders) : Controller {\n  public object List(string q) {\n    return orders.Search(q);\n  }\n}",
                "Orders.cs": 'class Orders {\n  public object Search(string q) {\n    return db.T.FromSqlRaw("SELECT a FROM " + q);\n  }\n}',
            },
            "Orders.cs:3",
        ),
        (
            {
                "web/web.go": 'package web\n\nimport "example.com/shop/store"\n\n'
                'func List(w http.ResponseWriter, r *http.Request) {\n\tstore.List(r.FormValue("sort"))\n}',
                "store/store.go": "package store\n\nfunc List(order string) {\n\tdb.Order(order).Find(&items)\n}",
            },
            "store/store.go:4",
        ),
    ],
    ids=["javascript", "typescript", "java", "csharp", "go"],
)  # fmt: skip
def test_imports_are_followed_in_every_language(files, place):
    assert brought({}, files) == [f"error sql-injection {place}"]


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("make_slug", 'return re.sub(r"[^a-z0-9]", "-", text)', []),
        ("render_name", 'return "<b>" + text + "</b>"', ["error"]),
        ("sanitize", "return text", ["error"]),
        ("sanitize", 'return "".join(LOOKUP.get(letter, letter) for letter in text)', []),
    ],
)
def test_a_helper_is_judged_by_what_it_does(name, body, expected):
    base = {"text.py": f"def {name}(text):\n    {body}\n"}
    view = f'from text import {name}\n\ndef show(request):\n    return HttpResponse("<p>" + {name}(request.GET["q"]))\n'
    assert [finding.severity for finding in findings(base, base | {"views.py": view})] == expected


def test_a_function_that_cannot_be_read_gives_a_warning():
    view = 'from vendor import tidy\n\ndef show(request):\n    return HttpResponse("<p>" + tidy(request.GET["q"]))\n'
    assert brought({}, {"views.py": view}) == ["warning xss views.py:4"]


def test_an_escaper_that_stops_escaping_is_traced_to_its_callers():
    view = (
        'from text import escape_html\n\ndef show(request):\n    return HttpResponse(escape_html(request.GET["q"]))\n'
    )
    base = {"views.py": view, "text.py": 'def escape_html(text):\n    return text.replace("<", "&lt;")\n'}
    assert brought(base, base | {"text.py": "def escape_html(text):\n    return text\n"}) == ["error xss text.py:1"]


def test_a_template_that_starts_to_trust_its_variable_is_traced_to_its_view():
    view = 'def show(request):\n    return render(request, "shop/results.html", {"q": request.GET["q"]})\n'
    base = {"views.py": view, "templates/shop/results.html": "<p>{{ q }}</p>"}
    head = base | {"templates/shop/results.html": "<p>{{ q|safe }}</p>"}
    assert brought(base, head) == ["error xss templates/shop/results.html:1"]


def test_only_the_files_that_the_data_can_reach_are_read():
    class Watched(Files):
        def read(self, paths, limit):
            asked.update(paths := list(paths))
            return super().read(paths, limit)

    asked = set()
    base = {"shop/orders.py": SAFE, "shop/billing.py": UNSAFE}
    head = base | {"shop/views.py": VIEW}
    assert new_findings(changes(base, head), Watched(base), Watched(head), Settings()) == ()
    assert asked == {"shop/views.py", "shop/orders.py"}


HOLES = 'def show(request):\n    a, b = request.GET["a"], request.GET["b"]\n    return HttpResponse(f"<p>{a}{b}")\n'


def test_fixing_one_of_two_holes_in_a_sink_is_no_news():
    assert brought({"a.py": HOLES}, {"a.py": HOLES.replace("{a}", "{escape(a)}")}) == []


def test_trading_one_hole_for_another_is_news():
    assert brought({"a.py": HOLES.replace("{a}", "")}, {"a.py": HOLES.replace("{b}", "")}) == ["error xss a.py:3"]


def test_a_hole_that_moves_is_no_news_but_its_copy_is():
    assert brought({"a.py": HOLES}, {"b.py": HOLES}) == []
    assert brought({"a.py": HOLES}, {"a.py": "", "b.py": HOLES}) == []
    assert brought({"a.py": HOLES}, {"a.py": HOLES + "\n" + HOLES.replace("show", "copy")}) == ["error xss a.py:7"]


def test_a_copy_under_the_same_name_in_another_class_is_news():
    first = "class First:\n" + "".join(f"    {line}\n" for line in HOLES.splitlines())
    assert brought({"a.py": first}, {"a.py": first + "\n\n" + first.replace("First", "Second")}) == [
        "error xss a.py:10"
    ]


def test_a_hole_that_was_hidden_is_news_when_it_comes_out():
    suppressed = HOLES.replace('{b}")', '{b}")  # morph: ignore xss only staff see this')
    assert brought({"a.py": suppressed}, {"a.py": HOLES}) == ["error xss a.py:3"]
    assert brought({"tests/a.py": HOLES}, {"a.py": HOLES}) == ["error xss a.py:3"]


def test_a_changed_constant_reaches_the_functions_that_use_it():
    view = 'def show(request):\n    return HttpResponse(request.GET["q"], content_type=KIND)\n'
    before, after = (f'KIND = "text/{kind}"\n\n\n{view}' for kind in ("plain", "html"))
    assert brought({"a.py": before}, {"a.py": after}) == ["error xss a.py:5"]


def test_a_removed_filter_does_not_hide_behind_an_old_warning():
    after = "def as_html(text):\n    return mark_safe(markdown(text))\n"
    before = after.replace("    return", "    text = drop_script_links(text)\n    return")
    assert brought({"a.py": before}, {"a.py": after}) == ["warning xss a.py:2"]
    assert brought({"a.py": after}, {"a.py": before}) == []


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.js", "flash(`Saved ${escapeHtml(user.name)}`);", "flash(`Saved ${user.name}`);", "warning"),
        ("a.js", "box.innerHTML = escapeHtml(user.name);", "box.innerHTML = user.name;", "error"),
        ("a.jsp", '<td><c:out value="${role.name}"/></td>', "<td>${role.name}</td>", "error"),
        ("a.cs", "note.Body = WebUtility.HtmlEncode(note.Body);\nSave(note);", "Save(note);", "warning"),
        ("a.js", "send({ why: validator.escape(String(ban.reason)) });", "send({ why: ban.reason });", "warning"),
        ("a.js", "tip({ content: $('<p>').text(title).html() });", "tip({ content: title });", "warning"),
        ("a.go", "add(html.EscapeString(title))", "add(title)", "warning"),
        ("a.vm", '<a href="$utils.escapeHTML($comment.url)">', '<a href="$comment.url">', "error"),
        ("a.js", "box.textContent = row.status;", "box.innerHTML = row.status;", "warning"),
        ("a.html", "<p>{{ row.status }}</p>", "<p>{{ row.status|safe }}</p>", "warning"),
        ("a.js", "box.innerHTML = escapeHtml(user.name);", "box.textContent = user.name;", None),
        ("a.js", "flash(escapeHtml(user.name));", "flash(_.escape(user.name));", None),
        ("a.js", "flash(escapeHtml(user.name));", "flash('Saved');", None),
        ("a.js", "find(escapeRegExp(name));", "find(name);", None),
        ("a.html", "<p>{{ user.name|escape }}</p>", "<p>{{ user.name }}</p>", None),
    ],
)
def test_a_value_that_loses_its_escaping(path, before, after, expected):
    assert brought({path: before}, {path: after}) == ([f"{expected} xss {path}:1"] if expected else [])


def test_a_path_that_is_no_longer_kept_inside_its_folder():
    check = "    if not full_path.startswith(ROOT_DIR):\n        return None\n"
    before = f"def load(name):\n    full_path = resolve(name)\n{check}    return read(full_path)\n"
    assert brought({"a.py": before}, {"a.py": before.replace(check, "")}) == ["warning path-traversal a.py:3"]
    assert brought({"a.py": before}, {"a.py": before.replace("startswith", "is_relative_to")}) == []
    assert brought({"a.py": before + "\nx = 1\n"}, {"a.py": "x = 1\n"}) == []


def test_a_query_parameter_that_moves_into_the_statement_blocks():
    before = 'func Find(name string) { db.Query("SELECT a FROM b WHERE name = ?", name) }'
    after = 'func Find(name string) { db.Query("SELECT a FROM b WHERE name = \'" + name + "\'") }'
    assert brought({"a.go": before}, {"a.go": after}) == ["error sql-injection a.go:1"]


def test_workers_find_what_one_process_finds(monkeypatch):
    files = {"shop/views.py": VIEW, "shop/orders.py": UNSAFE, "a.py": HOLES}
    alone = findings({}, files)
    monkeypatch.setattr("bot.validators.injection.change._FILES_WORTH_WORKERS", 0)
    monkeypatch.setattr("bot.check.pool._cores", lambda: 2)
    monkeypatch.setattr("bot.check.pool._start_method", lambda: "fork")
    assert len(alone) == 2
    assert findings({}, files) == alone


def test_a_failure_in_one_file_leaves_the_others_checked(monkeypatch, caplog):
    def fail_on_templates(file, passed_parameters):
        return 1 / 0 if file.path.endswith(".html") else []

    monkeypatch.setattr("bot.validators.injection.templates.outputs.exposures_in", fail_on_templates)
    assert brought({}, {"a.html": "<p>", "b.py": HOLES}) == ["error not-checked a.html:1", "error xss b.py:3"]
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/main/java/com/example/Dao.java", 'class Dao { void f(String name) { s.executeQuery("SELECT a FROM b WHERE c = \'" + name + "\'"); } }', ["warning sql-injection"]),
        ("examples/views.py", HOLES, ["warning xss"]),
        ("Orders.java", 'import org.apache.ibatis.annotations.Select;\ninterface Orders { @Select("SELECT a FROM b WHERE c = ${city}") List all(); }', ["warning sql-injection"]),
        ("a.html", "<a onclick=\"remove('{{ user.name }}')\">", ["warning xss"]),
        ("a.js", "one.html(reply.message);\ntwo.html(reply.message);", ["warning xss"]),
        ("a.vue", '<p v-html="bio"/>\n<script>\nconst bio = DOMPurify.sanitize(user.bio);\n</script>', []),
        ("a.py", 'def f(request):\n    return Range.from_string(request.GET["q"])', []),
    ],
)  # fmt: skip
def test_new_code(path, text, expected):
    assert [finding.rpartition(" ")[0] for finding in brought({}, {path: text})] == expected


def test_a_statement_that_is_carried_whole_to_another_file_may_be_the_feature():
    console = "def find_orders(statement):\n    return db.execute(statement)\n"
    assert brought({}, {"shop/views.py": VIEW, "shop/orders.py": console}) == ["warning sql-injection shop/orders.py:2"]
