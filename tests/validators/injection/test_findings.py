"""What a finding says, when it is the same one, and what is only a warning."""

# ruff: noqa: E501

import pytest

from bot.validators.injection import check_file
from bot.validators.injection.templates.dialects import DIALECTS
from bot.validators.source import TEMPLATE_SUFFIXES, SourceFile

VIEW = """\
from flask import request

def lookup(name):
    db.execute("SELECT * FROM users WHERE hint = 'tulip' AND name = '" + name + "'")

@app.route("/")
def index():
    name = request.args["swordfish"]
    lookup(name)
"""


def findings(path, text):
    return check_file(SourceFile(path, text.encode()))


def verdicts(path, text):
    return [f"{found.severity} {found.rule.removeprefix('security/')}" for found in findings(path, text)]


def test_an_error_names_the_source_and_shows_the_path():
    [found] = findings("app.py", VIEW)
    assert (found.line, found.is_error) == (4, True)
    assert found.message == "Request data from `request.args` (line 8) reaches `execute` as part of a SQL statement."
    assert [(hop.line, hop.note) for hop in found.trace] == [
        (8, "`request.args` is request data"),
        (8, "is assigned to `name`"),
        (9, "is passed to `lookup`"),
        (4, "reaches `execute`"),
    ]


def test_no_string_literal_is_quoted():
    [found] = findings("app.py", VIEW)
    assert "tulip" not in repr(found)
    assert "swordfish" not in repr(found)


@pytest.mark.parametrize(
    "saved",
    [VIEW.replace("\n", "\r\n"), "\ufeff" + VIEW, VIEW.replace("    ", "\t"), "\n\n" + VIEW.replace(" + ", "+")],
    ids=["crlf", "bom", "tabs", "moved"],
)
def test_layout_does_not_change_the_fingerprint(saved):
    assert [found.fingerprint for found in findings("moved.py", saved)] == [findings("app.py", VIEW)[0].fingerprint]


def test_removing_one_of_two_sanitizers_is_a_new_finding():
    view = '@app.route("/")\ndef index():\n    a = request.args["a"]\n    b = %s\n    return f"<p>{a}{b}"\n'
    [before] = findings("app.py", view % 'escape(request.args["b"])')
    [after] = findings("app.py", view % 'request.args["b"]')
    assert before.fingerprint != after.fingerprint


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", 'def f(t):\n    db.execute(f"SELECT * FROM {t}")', ["warning sql-injection"]),
        ("a.py", 'T = "users"\ndef f():\n    db.execute(f"SELECT * FROM {T}")', []),
        ("a.py", 'def f(n):\n    db.execute("SELECT a FROM b WHERE a IN (%s)" % ",".join("?" * len(n)), n)', []),
        ("a.py", 'def f(n):\n    db.execute("SELECT a FROM b WHERE a IN (%s)" % ",".join("?" for _ in n), n)', []),
        ("a.py", 'def f(up):\n    db.execute("SELECT a FROM b ORDER BY a " + ("ASC" if up else "DESC"))', []),
        ("a.py", "def f(sql):\n    db.execute(sql)", []),
        ("a.py", "def f(text):\n    return Markup(text)", ["warning xss"]),
        ("a.py", "def f(text):\n    return Markup(text).striptags()", []),
        ("a.jsx", "const A = ({ x }) => <p dangerouslySetInnerHTML={{ __html: x }} />;", ["warning xss"]),
        ("a.tsx", "const A = ({ x }: P) => <p dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(x) }} />;", []),
        ("a.js", 'box.innerHTML = "";', []),
        ("A.java", 'class A { void f(int n) { s.executeQuery("SELECT a FROM b LIMIT " + n); } }', []),
        ("a.go", 'package a\nfunc f(t string) { db.Query("SELECT a FROM " + t) }', ["warning sql-injection"]),
    ],
)
def test_without_request_data_there_is_at_most_a_warning(path, text, expected):
    assert verdicts(path, text) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", 'import fastapi\n@app.get("/")\ndef f(q: str):\n    db.execute(f"SELECT {q} FROM a")', "sql-injection"),
        ("a.py", 'import fastapi\n@app.get("/")\ndef f(q: int):\n    db.execute(f"SELECT {q} FROM a")', None),
        ("a.py", 'import fastapi\n@app.get("/")\ndef f(q: str):\n    return f"<p>{q}"', None),
        ("a.py", 'import fastapi\n@app.get("/", response_class=HTMLResponse)\ndef f(q: str):\n    return q', "xss"),
        ("a.py", 'def view(request):\n    return HttpResponse("Hello " + request.GET["q"])', "xss"),
        ("a.py", 'from flask import request as r\n@bp.get("/")\ndef f():\n    return r.args["q"]', "xss"),
        ("a.py", 'def f():\n    return request.args["q"]\napp.add_url_rule("/", view_func=f)', "xss"),
        ("a.py", 'class V(MethodView):\n    def get(self):\n        return request.args["q"]', "xss"),
        ("a.py", '@app.route("/a/b")\ndef f():\n    return request.path.split("/")[1]', None),
        ("a.py", '@app.route("/<name>")\ndef f(name):\n    return get_download(name)', None),
        ("a.py", '@app.route("/<name>")\ndef f(name):\n    return decorate(name)', None),
        ("A.java", '@RestController class A { @GetMapping String f(@RequestParam String q) { return "<p>" + q; } }', "xss"),
        ("A.java", "@RestController class A { @GetMapping Item f(@RequestParam String q) { return shop.make(q); } }", None),
        ("a.js", "app.get('/', (req, res) => res.send(fs.readFileSync(req.query.q)));", "path-traversal"),
        ("A.java", "@Controller class A { @GetMapping String f(@RequestParam String q) { return q; } }", None),
        ("A.java", '@RestController class A { @GetMapping(produces = "text/plain") String f(String q) { return q; } }', None),
        ("A.java", 'class A { void f(@QueryParam("q") String q) { s.executeQuery(q); } }', "sql-injection"),
        ("a.ts", 'class A { @Get() f(@Query("q") q: string) { this.db.query(`SELECT ${q} FROM a`); } }', "sql-injection"),
        ("a.js", "box.innerHTML = decodeURIComponent(location.hash.slice(1));", "xss"),
        ("a.jsx", 'function A() { const [p] = useSearchParams(); return <p dangerouslySetInnerHTML={{ __html: p.get("q") }} /> }', "xss"),
        ("a.cs", 'app.MapGet("/", (string q) => Results.Content($"<p>{q}", "text/html"));', "xss"),
        ("a.cs", 'app.MapGet("/", (string q) => $"<p>{q}");', None),
        ("a.go", 'package a\nfunc f(c *gin.Context) { db.Raw("SELECT a FROM " + c.Query("q")) }', "sql-injection"),
    ],
)  # fmt: skip
def test_frameworks(path, text, expected):
    assert [one for one in verdicts(path, text) if "error" in one] == ([f"error {expected}"] if expected else [])


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.html", "<p>{{ request.args.q | safe }}</p>", "error"),
        ("a.html", '{% set q = request.args.get("q") %}\n{{ q|safe }}', "error"),
        ("a.html", "{% autoescape false %}{{ request.args.q }}{% endautoescape %}{{ request.args.r }}", "error"),
        ("a.html", "{{ post.body|safe }}", "warning"),
        ("a.html", "{{ request.args.q }} {{ request.args.q|e|safe }} {{ data|tojson|safe }} {{ '<b>'|safe }}", None),
        ("a.html", "{# {{ request.args.q|safe }} #}", None),
        ("a.cshtml", '@Html.Raw(Context.Request.Query["q"])', "error"),
        ("a.cshtml", '@{ var q = Context.Request.Query["q"]; }\n@Html.Raw($"<b>{q}</b>")', "error"),
        ("a.cshtml", "@Html.Raw(Model.Body)", "warning"),
        ("a.cshtml", '@Html.Raw(Html.Encode(Context.Request.Query["q"])) @Html.Raw("<br>") @* @Html.Raw(x) *@', None),
        ("a.razor", "@((MarkupString)Q)\n@code { [SupplyParameterFromQuery] public string? Q { get; set; } }", "error"),
        ("a.razor", '@page "/{q}"\n@(new MarkupString(Q))\n@code { [Parameter] public string Q { get; set; } }', "error"),
        ("a.razor", "@((MarkupString)Q)\n@code { [Parameter] public string Q { get; set; } }", "warning"),
        ("a.razor", "@((MarkupString)Sanitizer.Sanitize(Q))", None),
        ("a.vue", '<p v-html="$route.query.q" />', "error"),
        ("a.vue", '<p v-html="q" />\n<script setup>\nconst q = computed(() => route.query.q)\n</script>', "error"),
        ("a.vue", "<p />\n<script>\nbox.innerHTML = location.hash\n</script>", "error"),
        ("a.vue", '<p v-html="body" />', "warning"),
        ("a.vue", '<p v-html="DOMPurify.sanitize($route.query.q)" /><!-- <p v-html="a" /> -->', None),
        ("a.jsp", '<%= request.getParameter("q") %>', "error"),
        ("a.jsp", '<c:out value="${param.q}" /> <%= Encode.forHtml(request.getParameter("q")) %>', None),
        ("a.html", '<p th:utext="${param.q}"></p>', "error"),
        ("a.ejs", '<%- include("head") %><p><%- post.body %></p>', "warning"),
        ("a.hbs", "<p>{{{post.body}}}</p>", "warning"),
        ("a.hbs", "image: web:{{{version}}}", None),
        ("a.cshtml", '@Html.Raw(string.Format("<b>{0}", Request.Query["q"]))', "error"),
        ("a.svelte", "{@html body}", "warning"),
    ],
)  # fmt: skip
def test_templates(path, text, expected):
    assert verdicts(path, text) == ([f"{expected} xss"] if expected else [])


def test_every_dialect_is_known_as_a_template():
    assert {suffix for dialect in DIALECTS for suffix in dialect.suffixes.split()} - {
        ".java",
        ".js",
        ".sql",
        ".xml",
    } == TEMPLATE_SUFFIXES


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('fmt.Fprintf(w, "User: %s", q)', None),
        ('fmt.Fprintf(w, " <p>%s", q)', "error"),
        ("w.Write([]byte(q))", "error"),
        ('log(w); m.Get("/", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "User: "+r.Host) })', None),
        ('fmt.Fprint(w, "<p>"); fmt.Fprintf(w, "User: %s", q)', "error"),
        ('header.Execute(w, nil); fmt.Fprintf(w, "User: %s", q)', "error"),
        ('w.Header().Set("Content-Type", "text/html"); fmt.Fprintf(w, "User: %s", q)', "error"),
        ('w.Write(fmt.Appendf(nil, "<p>%d", parse(q)))', None),
        ('w.Write(fmt.Appendf(nil, "<p>%s", q))', "error"),
        ("w.Write([]byte(feeds.New(q).ToRss()))", None),
    ],
)
def test_go_takes_the_content_type_from_the_start_of_the_body(body, expected):
    text = f'package a\nfunc f(w http.ResponseWriter, r *http.Request) {{ q := r.FormValue("q"); {body} }}'
    assert ("error xss" in verdicts("a.go", text)) is (expected == "error")


@pytest.mark.parametrize(("sent", "expected"), [("error", []), ("text", ["error xss"])])
def test_a_callbacks_error_is_not_its_data(sent, expected):
    text = f"app.get('/', (req, res) => parse(req.query.q).then((error, text) => res.send({sent})));"
    assert verdicts("a.js", text) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'def show(request):\n    kind = "text/html"\n    self.help(request)'),
        ("a.py", 'def f(code):\n    """Runs it\n    where the module was loaded."""\n    exec(code)'),
        ("a.py", 'def f(text):\n    ask("Select a file", text)'),
        ("a.js", "document.body = page;"),
    ],
)
def test_code_that_only_shares_words_with_the_web_is_not_parsed(path, text):
    file = SourceFile(path, text.encode())
    assert not check_file(file)
    assert "root" not in vars(file)


@pytest.mark.parametrize("clause", ["where name = '", "where lower(name)='", "where name like '", "where (a = '"])
def test_a_clause_in_lower_case_is_sql(clause):
    assert verdicts("a.py", f'def f(name):\n    db.execute(START + " {clause}" + name)') == ["warning sql-injection"]


def test_a_call_by_a_short_name_is_followed_in_minified_code():
    text = f'var p="{"." * 600}";function a(e){{b.innerHTML=e}}function c(){{a(location.hash)}}'
    assert verdicts("a.js", text) == ["error xss"]
