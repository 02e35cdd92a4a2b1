"""Each kind of sink, with the near misses that must not block."""

# ruff: noqa: E501

import pytest

from tests.validators.injection.test_findings import verdicts

HANDLERS = {
    "py": 'import os, pickle, subprocess, requests\nfrom flask import request, redirect, send_file\n@app.route("/")\ndef f():\n    q = request.args["q"]\n    BODY',
    "js": "const cp = require('child_process');\nconst fs = require('fs');\napp.get('/', (req, res) => { const q = req.query.q; BODY });",
    "go": 'package a\nfunc f(w http.ResponseWriter, r *http.Request) { q := r.FormValue("q"); BODY }',
    "java": "class A { @GetMapping void f(@RequestParam String q, HttpServletResponse response) { BODY } }",
    "cs": "class A : Controller { public object F(string q) { BODY } }",
}


@pytest.mark.parametrize(
    ("suffix", "body", "expected"),
    [
        ("py", 'subprocess.run("convert " + q, shell=True)', "error command-injection"),
        ("py", 'subprocess.run(["sh", "-c", f"convert {q}"])', "error command-injection"),
        ("py", 'subprocess.run(["convert", q])', None),
        ("py", 'os.system("convert " + shlex.quote(q))', None),
        ("js", "cp.exec(`convert ${q}`);", "error command-injection"),
        ("js", "cp.execFile('convert', [q]);", None),
        ("js", "/a/.exec(q);", None),
        ("go", 'exec.Command("sh", "-c", "convert "+q).Run()', "error command-injection"),
        ("go", 'exec.Command("convert", q).Run()', None),
        ("java", 'Runtime.getRuntime().exec("convert " + q);', "error command-injection"),
        ("cs", 'Process.Start("cmd.exe", "/c convert " + q);', "error command-injection"),
        ("py", 'return send_file(os.path.join("/srv", q))', "error path-traversal"),
        ("py", "text = (ROOT / q).read_text()", "error path-traversal"),
        ("py", 'return send_file(os.path.join("/srv", os.path.basename(q)))', None),
        ("py", "path = os.path.realpath(q)\n    if path.startswith(ROOT):\n        return send_file(path)", None),
        ("js", "res.sendFile(path.join(root, q));", "error path-traversal"),
        ("js", "res.sendFile(q, { root });", None),
        ("go", "os.ReadFile(filepath.Join(root, q))", "error path-traversal"),
        ("java", "new FileInputStream(new File(root, q));", "error path-traversal"),
        ("cs", "return System.IO.File.ReadAllText(Path.Combine(root, q));", "error path-traversal"),
        ("py", "requests.get(q)", "error ssrf"),
        ("py", 'requests.get(f"https://{q}/status")', "error ssrf"),
        ("py", 'requests.get("https://example.com/items/" + q)', None),
        ("py", 'requests.get(f"{API}/items/{q}")', None),
        ("py", "if urlparse(q).hostname in HOSTS:\n        requests.get(q)", None),
        ("js", "fetch(q);", "error ssrf"),
        ("go", "http.Get(q)", "error ssrf"),
        ("java", "new URL(q).openStream();", "error ssrf"),
        ("py", "eval(q)", "error code-injection"),
        ("py", "pickle.loads(base64.b64decode(q))", "error code-injection"),
        ("py", "ast.literal_eval(q)", None),
        ("js", "eval(q);", "error code-injection"),
        ("py", "return redirect(q)", "warning open-redirect"),
        ("py", 'return redirect("/orders?name=" + q)', None),
        ("py", 'db.first_row(f"SELECT * FROM orders WHERE name = \'{q}\'")', "error sql-injection"),
        ("py", 'log.info(f"SELECT * FROM orders WHERE name = \'{q}\'")', None),
        ("py", 'db.execute("SELECT a FROM b WHERE at > %s" % times.YMD_to_timestamp(q))', None),
        ("py", 'return "<p>" + request.host', None),
        ("py", 'ask(f"Select a file from {q}")', None),
        ("js", "res.send(`<a title=\"${q.replace(/[<>]/g, '')}\">`);", "error xss"),
        ("js", "res.attachment('a.txt'); res.send(q);", None),
        ("java", 'response.setHeader("Content-Disposition", "attachment"); response.getWriter().write(q);', None),
        ("java", "response.setContentType(Types.TEXT); response.getWriter().write(q);", None),
    ],
)  # fmt: skip
def test_request_data_at_a_sink(suffix, body, expected):
    assert verdicts(f"a.{suffix}", HANDLERS[suffix].replace("BODY", body)) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.js", "app.get('/', (request, reply) => reply.send('No ' + request.query.id));", None),
        ("a.js", "app.get('/', (request, reply) => reply.type('text/html').send(request.query.id));", "error xss"),
        ("a.js", "box.innerHTML = 'At ' + location.href;", "warning xss"),
        ("a.js", "box.innerHTML = decodeURIComponent(location.href);", "error xss"),
        ("a.js", "fetch(location.hash.slice(1));", None),
        ("a.js", "$.get('/part', function (data) { $('#modal').html(data); });", None),
        ("a.js", "function add(owner) { $('#list').prepend('<li>' + owner.name + '</li>'); }", "warning xss"),
        ("a.js", "function add(row) { $('#list').prepend('<li>' + row.count + '</li>'); }", None),
        ("a.js", "function box(name) { return $('<input value=\"' + name + '\">'); }", "warning xss"),
        ("a.js", "function show(tip, name) { tip.find('span').html(name); }", "warning xss"),
        ("a.py", 'def show(request):\n    return HttpResponse(turbo.replace(request, "list", "list.html"))', None),
        ("a.py", 'def preview(request):\n    return HttpResponse(request.POST["body"])', "warning xss"),
        ("A.java", "class A { @PostMapping void f(@RequestBody Json all) { service.batchUpdate(all); } }", None),
        ("a.go", 'package a\nfunc f(c echo.Context) { template.HTML(pages.NewFromURL(c.QueryParams()).HTML()) }', "warning xss"),
        ("a.js", "const ask = (name) => dialog({ message: `<p>Delete ${name}?</p>` });", "warning xss"),
        ("a.js", "const sql = (table) => `SELECT a FROM columns WHERE name = '${table}'`;", "warning sql-injection"),
        ("a.py", '@app.route("/<uuid_text:key>")\ndef f(key):\n    return f"No {key}"', None),
        ("a.py", '@app.route("/<name>")\ndef f(name):\n    return send_file("/srv/" + name)', None),
        ("a.py", '@app.route("/<path:name>")\ndef f(name):\n    return send_file("/srv/" + name)', "error path-traversal"),
        ("a.py", 'def f(order):\n    if order not in ("a", "b"):\n        return\n    db.execute("SELECT a FROM b ORDER BY " + order)', None),
        ("A.java", 'class A { void f(@QueryParam("q") @Pattern(regexp = "a|b") String q) { s.executeQuery(q); } }', None),
        ("a.jsp", '<% String q = request.getParameter("q"); %>\n<p><%= q %></p>', "error xss"),
        ("a.jsp", '<% int page = Integer.parseInt(request.getParameter("p")); %>\n<p><%= page %></p>', None),
        ("a.jsp", '<input value="${param.phrase}">', "error xss"),
        ("a.jsp", "<p>${user.name} has ${user.count}</p>", "warning xss"),
        ("a.jsp", "<p>${fn:escapeXml(ok ? param['q'] : '')}</p>", None),
        ("a.html", "<p></p>\n<script>\nbox.innerHTML = location.hash; {% if a %}\n</script>", "error xss"),
        ("a.html", '<script>var q = "${query | n}";</script>', "warning xss"),
        ("a.tmpl", "<p>{{.Flash.Message | Safe}}</p>", "warning xss"),
        ("a.hbs", "<p>{{{icon 'tag'}}}</p>", None),
        ("a.js", "const layout = '{{ layout }}';", "warning xss"),
        ("a.xml", "<mapper namespace='a'><update>update a set b = 1 where id in (${ids})</update></mapper>", "warning sql-injection"),
        ("a.xml", "<mapper namespace='a'><update>update a set b = 1 where id = #{id}</update></mapper>", None),
    ],
)  # fmt: skip
def test_what_deserves_a_word(path, text, expected):
    assert verdicts(path, text) == ([expected] if expected else [])
