"""Protections that a change takes away from code that stays."""

# ruff: noqa: E501

import pytest

from bot.validators.injection.hunks import hunks_between
from tests.check.test_new_findings import findings

LOSSES = {
    "escaper in markup": ("a.js", "cells.push(\n'<b>' + esc(row.kind) + '</b>');", "cells.push(\n'<b>' + row.kind + '</b>');", "error xss"),
    "escaper one assignment away": ("a.py", "def f(u):\n    who = escape(u.nick)\n    return f'<b>{who}</b>'", "def f(u):\n    who = u.nick\n    return f'<b>{who}</b>'", "error xss"),
    "escaper under another name": ("a.js", "function tidy(s) {\n  return s.replace(/</g, '&lt;');\n}\n\ntoast(tidy(user.name));", "toast(user.name);", "warning xss"),
    "escaper handed over": ("a.js", "table({\n  data: 'actor',\n  render: escapeHtml\n});", "table({\n  data: 'actor'\n});", "warning xss"),
    "sanitiser": ("a.ts", "export const show = (note) => DOMPurify.sanitize(note);", "export const show = (note) => note;", "error xss"),
    "filter in FreeMarker": ("a.ftl", "<td>${user.name?html}</td>", "<td>${user.name}</td>", "error xss"),
    "filter in Mako": ("a.html", "<td>${user.name | h}</td>", "<td>${user.name}</td>", "error xss"),
    "filter for scripts": ("a.html", "<a onclick=\"go('{{ tab|escapejs }}')\">", "<a onclick=\"go('{{ tab }}')\">", "warning xss"),
    "text binding": ("a.vue", '<b v-text="item.title"/>', '<b v-html="item.title"/>', "error xss"),
    "built elements": ("a.js", "input.value = name;", "box.innerHTML = `<input value=\"${name}\">`;", "error xss"),
    "general escaper in SQL": ("a.js", "sql += ` AND kind = '${escape(kind)}'`;", "sql += ` AND kind = '${kind}'`;", "error sql-injection"),
    "guard against SQL injection": ("A.java", "void f(String table) {\n  SqlInjectionUtil.filterContent(table);\n  mapper.count(table);\n}", "void f(String table) {\n  mapper.count(table);\n}", "error sql-injection"),
    "query builder": ("a.py", "def f(name):\n    return Tag.objects.filter(name=name)", "def f(name):\n    return db.execute(f\"SELECT a FROM b WHERE c = '{name}'\")", "error sql-injection"),
    "tagged template": ("a.ts", "function f(city) {\n  return db.$queryRaw`SELECT a FROM b WHERE c = ${city}`;\n}", "function f(city) {\n  return db.$queryRawUnsafe(`SELECT a FROM b WHERE c = '${city}'`);\n}", "error sql-injection"),
    "escaped output": ("a.ejs", "<b><%= post.title %></b>", "<b><%- post.title %></b>", "error xss"),
    "option for text": ("a.js", "Swal.fire({ text: team.name });", "Swal.fire({ html: team.name });", "error xss"),
    "Underscore template": ("a.html", "<b><%- kind %></b>", "<b><%= kind %></b>", "warning xss"),
    "Markdown renderer": ("a.js", "md = new MarkdownIt();", "md = new MarkdownIt({ html: true });", "warning xss"),
    "middleware": ("a.js", "app.use(json());\napp.use(sanitizeBody());", "app.use(json());", "warning xss"),
    "check of a file's name": ("a.cs", "if (Paths.HasInvalidChars(model.FileName)) return Bad();\nImport(model.FileName);", "Import(model.FileName);", "warning path-traversal"),
    "field of a form": ("a.py", "site = Field(validators=[Optional(), URL()])", "site = Field(validators=[Optional()])", "warning xss"),
    "exception in a sanitiser": ("XssFilter.java", "// Escapes.\nif (values != null) {", "// Escapes.\nif (!skipped.contains(name) && values != null) {", "warning xss"),
    "parameter of a mapper": ("a.xml", "<mapper>set city = #{city}</mapper>", "<mapper>set city = ${city}</mapper>", "error sql-injection"),
    "check before SQL": ("a.go", 'func f(day string) {\n\tif !isDay(day) {\n\t\treturn\n\t}\n\tq += " AND day = \'" + day + "\'"\n}', 'func f(day string) {\n\tq += " AND day = \'" + day + "\'"\n}', "error sql-injection"),
    "allow-list of a sort order": ("a.py", "def f(sort):\n    if sort not in ALLOWED:\n        raise Bad\n    return page(sort)", "def f(sort):\n    return page(sort)", "warning sql-injection"),
    "doubled quotes": ("a.js", "run('SELECT 1');\nconst quoted = text.trim()\n  .replace(/'/g, \"''\");", "run('SELECT 1');\nconst quoted = text.trim()\n  .replace(/'/, \"''\");", "warning sql-injection"),
    "scheme of a link": ("a.js", "if (url.startsWith('javascript:')) return;\nlink.href = url;", "link.href = url;", "warning xss"),
    "header": ("a.go", 'h.Set("Content-Security-Policy", "sandbox")\nserve(file)', "serve(file)", "warning xss"),
    "option dropped": ("a.js", "grid({ rows, escapeHtml: true });", "grid({ rows });", "warning xss"),
    "option switched off": ("a.py", "env = Environment(loader=loader)", "env = Environment(loader=loader, autoescape=False)", "warning xss"),
    "template package": ("a.go", 'import (\n\t"html/template"\n)', 'import (\n\t"text/template"\n)', "warning xss"),
    "list of arguments": ("a.js", "execFile('git', ['log', ref]);", "exec(`git log ${ref}`);", "warning command-injection"),
    "rules of a sanitiser": ("a.js", "function sanitizeHtml(node) {\n  const banned = ['script', 'embed'];\n}", "function sanitizeHtml(node) {\n  const banned = ['script'];\n}", "warning xss"),
    "stated purpose": ("a.py", "def f(field):\n    # Stops XSS.\n    field.hint = ''\n    return field", "def f(field):\n    return field", "warning xss"),
    "renderer of a column": ("a.js", "table({ columns: [\n  { targets: 1 },\n  {\n    render: function (data) {\n      return htmlEncode(data);\n    },\n    targets: 2,\n  },\n]});", "table({ columns: [\n  { targets: 1 },\n]});", "warning xss"),
    "field cleaned in a loop": ("a.py", "def f(note):\n    for key in KEYS:\n        setattr(note, key, escape(getattr(note, key)))\n    save(note)", "def f(note):\n    save(note)", "warning xss"),
    "sanitiser at the end of a chain": ("a.cs", "post.Title = form.Title.Tidy().SanitizeXSS();", "post.Title = form.Title;", "error xss"),
    "escaper that uses an element": ("a.js", "function plain(s) {\n  box.innerText = s;\n  return box.innerHTML;\n}\n\ntoast(plain(quote));", "toast(quote);", "warning xss"),
    "scheme without its colon": ("A.java", 'if (StringUtils.startsWithIgnoreCase(src, "javascript")) frame.remove();\nshow(frame);', "show(frame);", "warning xss"),
    "stated check of an address": ("a.go", "// Stops SSRF.\nif bad(target) {\n\treturn\n}\ncall(target)", "call(target)", "warning ssrf"),
    "sanitiser of a column": ("a.go", "cols = append(cols, sanitizeSelectField(field))", "cols = append(cols, field)", "warning sql-injection"),
}  # fmt: skip

HARMLESS = {
    "line of markup removed": ("a.js", "html = '<p>';\nhtml += '<b>' + esc(name) + '</b>';\nshow(html);", "html = '<p>';\nshow(html);"),
    "scanner": ("a.py", "def run_xss_scan(url):\n    flags = ['--deep', '--fast']\n    go(flags)", "def run_xss_scan(url):\n    flags = ['--deep']\n    go(flags)"),
    "another escaper": ("a.jsp", '<a href="?n=${fn:escapeXml(name)}">', '<a href="?n=${my:urlEncode(name)}">'),
    "feature removed": ("a.js", "function a(name) {\n  box.html(esc(name));\n}\nfunction b(name) {\n  log(name);\n}", "function b(name) {\n  log(name);\n}"),
    "JSX escapes": ("a.jsx", "const a = <b>{escapeHtml(name)}</b>;", "const a = <b>{name}</b>;"),
    "parameter instead": ("a.py", "run(\"SELECT a FROM b WHERE c = '%s'\" % escape_string(c))", 'run("SELECT a FROM b WHERE c = ?", [c])'),
    "tighter allow-list": ("sanitizer.js", "// Sanitize.\nconst allowedTags = [\n  'b',\n  'form',\n];", "// Sanitize.\nconst allowedTags = [\n  'b',\n];"),
    "language attribute": ("a.html", "<script language='javascript' src='a.js'></script>", "<script src='a.js'></script>"),
}  # fmt: skip


def kinds(before, after):
    return {f"{finding.severity} {finding.rule.removeprefix('security/')}" for finding in findings(before, after)}


@pytest.mark.parametrize(("path", "guarded", "bare", "expected"), LOSSES.values(), ids=LOSSES)
def test_a_lost_protection_is_reported_and_its_return_is_not(path, guarded, bare, expected):
    assert kinds({path: guarded + "\n"}, {path: bare + "\n"}) == {expected}
    assert kinds({path: bare + "\n"}, {path: guarded + "\n"}) == set()


@pytest.mark.parametrize(("path", "before", "after"), HARMLESS.values(), ids=HARMLESS)
def test_a_change_that_loses_nothing(path, before, after):
    assert kinds({path: before + "\n"}, {path: after + "\n"}) == set()


def test_an_escaper_that_moves_to_another_file_is_not_lost():
    before = {"api.js": "send(DOMPurify.sanitize(note));\n", "view.js": "show(note);\n"}
    after = {"api.js": "send(note);\n", "view.js": "show(DOMPurify.sanitize(note));\n"}
    assert kinds(before, after) == set()


def test_an_escaper_that_may_have_moved_does_not_block():
    before = {"api.js": "send(DOMPurify.sanitize(note));\n", "view.js": "show(reply.body);\n"}
    after = {"api.js": "send(note);\n", "view.js": "show(DOMPurify.sanitize(reply.body));\n"}
    assert kinds(before, after) == {"warning xss"}


def test_edits_at_both_ends_of_a_long_file_stay_apart():
    middle = b"".join(b"line %d\n}\n" % number for number in range(5_000))
    hunks = hunks_between(b"a\n" + middle + b"b\n", b"c\n" + middle + b"d\n")
    assert [hunk.new for hunk in hunks] == [(0, 2), (len(middle) + 2, len(middle) + 4)]
