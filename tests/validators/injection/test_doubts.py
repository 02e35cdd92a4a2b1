"""Code that looks like a hole and is none, each case beside the twin that is one."""

# ruff: noqa: E501

import pytest

from tests.check.test_new_findings import findings
from tests.validators.injection.test_findings import verdicts
from tests.validators.injection.test_sinks import HANDLERS

CLAUSE = "function among(ids) { if (!ids.length) return { clause: '', params: [] }; return { clause: CLAUSE, params: ids }; } const { clause, params } = among(q); db.query(`SELECT a FROM b WHERE c IN (${clause})`, params);"

# The handler's language, the body that must block, the one that must not, and what that gets instead.
TWINS = {
    "fields of two records": ("js", CLAUSE.replace("CLAUSE", "ids.join()"), CLAUSE.replace("CLAUSE", "'?'"), []),
    "position in a list": ("js", "db.query(`SELECT a FROM b WHERE c IN (${q.map((id, i) => id).join()})`);", "db.query(`SELECT a FROM b WHERE c IN (${q.map((id, i) => ':p' + i).join()})`, q);", []),
    "number of a placeholder": ("js", "db.query(`SELECT a FROM b WHERE c = ${q}`);", "db.query(`SELECT a FROM b WHERE c = $${q}`);", []),
    "prepared statement": ("go", "db.Exec(q)", "stmts.rename.Exec(q, 1)", []),
    "key of a cache": ("cs", 'db.Run("SELECT a FROM b WHERE c = " + q);', 'cache.Fetch("SELECT a FROM b WHERE c = " + q);', ["warning sql-injection"]),
    "look-up by name": ("java", 'db.executeQuery("SELECT " + Names.trimAll(q) + " FROM b");', 'db.executeQuery("SELECT " + entity.getField(q) + " FROM b");', ["warning sql-injection"]),
    "typed key": ("java", 'String id = Web.getParameter(request, "id"); db.executeQuery("SELECT a FROM b WHERE c = " + id);', 'ID id = Web.getParameter(request, "id"); db.executeQuery("SELECT a FROM b WHERE c = " + id);', []),
    "builder of queries": ("js", "db.query(req.query.sql);", "db.query(new FilterParser(req.query).apply());", []),
    "what a store is given": ("java", 'parts.add(q); db.executeQuery("SELECT a FROM " + parts.first());', 'userRepository.add(q); db.executeQuery("SELECT a FROM " + userRepository.table());', []),
    "object of a library": ("py", 'return "No such range: " + q', 'return BadRequest("No such range: " + q)', ["warning xss"]),
    "header of a proxy": ("js", "res.send(req.query.host);", "res.send(req.headers.host);", ["warning xss"]),
    "text without a type": ("js", "res.end(`<p>Hello ${q}`);", "res.end(`Hello ${q}`);", ["warning xss"]),
    "order of a builder": ("go", 'sq.Select("a").From("b").OrderBy(q)', "slides.OrderBy(q)", []),
    "order in TypeORM": ("js", "users.createQueryBuilder('u').orderBy(`u.${q}`);", "knex('u').orderBy(q);", []),
    "end of a wrapper": ("java", 'QueryWrapper w = make(); w.last("order by " + q);', 'QueryWrapper w = make(); w.eq("a", q);', []),
    "order of a page": ("java", "PageHelper.startPage(1, 10, q);", "PageHelper.startPage(q, 10);", []),
    "promised shell": ("js", "execAsync(`ls ${q}`);", "execFileAsync('ls', [q]);", []),
    "errors of a form": ("py", 'form = InviteForm(request.POST); return HttpResponse(f"No: {form.data}")', 'form = InviteForm(request.POST); return HttpResponse(f"No: {form.errors}")', []),
    "content of a file": ("py", "return send_file(Path(q))", "return send_file(Path(q).get_archive())", []),
}  # fmt: skip

# A file, the code that is worth a warning, and the code that is not.
WARNINGS = {
    "shell": ("a.py", 'def scan(url):\n    os.system("probe " + url)', 'def scan(url):\n    os.system("probe " + shlex.quote(url))'),
    "setting in a shell": ("a.py", 'def scan(site):\n    os.system(f"probe {site.url}")', 'def scan(site):\n    os.system(f"probe {settings.home_path}")'),
    "setting in SQL": ("a.js", "function f(form) { db.query(`SELECT a FROM b WHERE c = '${form.user}'`); }", "function f(form) { db.query(`SELECT a FROM b WHERE c = '${config.user}'`); }"),
    "FreeMarker": ("a.ftl", "<td>${user.name}</td>", "<td>${user.name?html}</td>"),
    "FreeMarker that escapes": ("a.ftl", "<td>${post.title}</td>", '<#ftl output_format="HTML">\n<td>${post.title}</td>'),
    "attribute": ("a.html", "<tr title={{ bill.name }}></tr>", '<tr title="{{ bill.name }}"></tr>'),
    "notice": ("a.js", "function f(team) { toastr.success('Saved ' + team.name); }", "function f(team) { log.success('Saved ' + team.name); }"),
    "appended field": ("a.js", "function f(item) { $('<td>').append(item.title); }", "function f(item) { $('<td>').append(item.button); }"),
    "pipe": ("a.html", '<p [innerHTML]="note | safeHtml"></p>', '<p [innerHTML]="note"></p>'),
    "address in a browser": ("a.js", "location.href = new URLSearchParams(location.search).get('next');", "location.href = '/find' + location.search;"),
    "mapper": ("a.xml", "<mapper namespace='a'>where ${keywordSql}</mapper>", "<mapper namespace='a'>from ${tableName}</mapper>"),
    "build file": ("a.xml", "<mapper namespace='a'>${name}</mapper>", "<project><mapper type='glob'/>${name}</project>"),
}  # fmt: skip


def handler_verdicts(suffix, body):
    return verdicts(f"a.{suffix}", HANDLERS[suffix].replace("BODY", body))


@pytest.mark.parametrize(("suffix", "hole", "twin", "expected"), TWINS.values(), ids=TWINS)
def test_only_the_hole_blocks(suffix, hole, twin, expected):
    assert [verdict.split()[0] for verdict in handler_verdicts(suffix, hole)] == ["error"]
    assert handler_verdicts(suffix, twin) == expected


@pytest.mark.parametrize(("path", "suspect", "harmless"), WARNINGS.values(), ids=WARNINGS)
def test_only_the_suspect_gets_a_warning(path, suspect, harmless):
    assert [verdict.split()[0] for verdict in verdicts(path, suspect)] == ["warning"]
    assert verdicts(path, harmless) == []


def test_the_body_of_a_fastapi_request_is_request_data():
    view = 'from fastapi import FastAPI\n@app.post("/")\ndef f(body: SearchRequest):\n    db.execute(f"SELECT a FROM b ORDER BY {body.FIELD}")\n'
    assert verdicts("a.py", view.replace("FIELD", "sort")) == ["error sql-injection"]
    assert verdicts("a.py", view.replace("FIELD", "limit")) == []


def test_a_plugin_among_the_static_files_gets_no_warning():
    script = "function show(user) { box.innerHTML = user.name; }\n"
    assert len(findings({}, {"static/js/profile.js": script})) == 1
    assert findings({}, {"static/js/plugins/cards/cards.js": script}) == ()


def test_a_huge_function_in_another_file_is_not_read():
    view = 'from orders import find\n\ndef search(request):\n    return find(request.GET["name"])\n'
    start, end = "def find(name):\n", '    return db.execute("SELECT a FROM b WHERE c = " + name)\n'
    for filler, severity in (("", "error"), ("    step()\n" * 2_000, "warning")):
        [finding] = findings({}, {"views.py": view, "orders.py": start + filler + end})
        assert finding.severity == severity


def test_arithmetic_makes_a_number_of_a_jsp_parameter():
    assert verdicts("a.jsp", "<p>${param.size - 16} ${param.rating/10}</p>") == []
    assert verdicts("a.jsp", "<p>${param.size += 'px'}</p>") == ["error xss"]


@pytest.mark.parametrize(
    ("folder", "inclusion", "expected"),
    [
        ("WEB-INF", '<c:import url="tip.jsp">\n<c:param name="title" value="a"/></c:import>', ["warning"]),
        ("WEB-INF", '<jsp:include page="/WEB-INF/tip.jsp" flush="true"><jsp:param name="title" value="a"/></jsp:include>', ["warning"]),
        ("WEB-INF", '<c:import url="tip.jsp"><c:param name="id" value="a"/></c:import>', ["error"]),
        ("WEB-INF", '<c:import url="tooltip.jsp"><c:param name="title" value="a"/></c:import>', ["error"]),
        ("WEB-INF", '<c:import url="tip.jsp"/><c:import url="b.jsp"><c:param name="title" value="a"/></c:import>', ["error"]),
        ("public", '<c:import url="tip.jsp"><c:param name="title" value="a"/></c:import>', ["error"]),
    ],
)  # fmt: skip
def test_a_private_jsp_does_not_block_for_what_its_including_page_passes(folder, inclusion, expected):
    files = {f"web/{folder}/tip.jsp": "<p>${param.title}</p>", f"web/{folder}/page.jsp": inclusion}
    assert [finding.severity for finding in findings({}, files)] == expected


def test_a_private_jsp_blocks_once_the_change_stops_passing_its_parameter():
    fragment = {"WEB-INF/tip.jsp": "<p>${param.title}</p>"}
    page = {"WEB-INF/page.jsp": '<c:import url="tip.jsp"><c:param name="title" value="a"/></c:import>'}
    edited = {"WEB-INF/tip.jsp": "<h1>${param.title}</h1>", "WEB-INF/page.jsp": '<c:import url="tip.jsp"/>'}
    assert [finding.severity for finding in findings(fragment | page, edited)] == ["error"]
