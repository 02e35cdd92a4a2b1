import pytest

from bot.config.settings import RuleSettings, Settings
from bot.validators.architecture import check
from bot.validators.source import SourceFile


def outcomes(path, source):
    findings = check(SourceFile(path, source.encode()), Settings())
    return [f"{finding.severity} {finding.rule.partition('/')[2]}" for finding in findings]


def expected(outcome):
    return [outcome] if outcome else []


AWAIT, BLOCK, SYNC, VOID = (
    f"error {name}" for name in ("missing-await", "blocking-call", "sync-over-async", "async-void")
)

PYTHON = """\
import asyncio, time, subprocess
import requests as http
from time import sleep as nap
from urllib.request import urlopen

async def save(item): ...
async def stream():
    yield 1
@task
async def queued(): ...

class Store:
    async def flush(self): ...
    def close(self): ...
    async def run(self, other):
        {}
"""


@pytest.mark.parametrize(
    "statement, outcome",
    [
        ("time.sleep(1)", BLOCK),
        ("nap(1)", BLOCK),
        ("return http.get(url).json()", BLOCK),
        ("urlopen(url)", BLOCK),
        ("subprocess.run(['ls'])", BLOCK),
        ("await asyncio.sleep(1)", None),
        ("await asyncio.to_thread(time.sleep, 1)", None),
        ("await loop.run_in_executor(None, lambda: time.sleep(1))", None),
        ("def work(): time.sleep(1)", None),
        ("requests.get('key')", None),
        ("'time.sleep(1)'  # time.sleep(1)", None),
        ("save(1)", AWAIT),
        ("self.flush()", AWAIT),
        ("asyncio.sleep(1)", AWAIT),
        ("if save(1): pass", AWAIT),
        ("if not self.flush(): pass", AWAIT),
        ("if other and save(1): pass", AWAIT),
        ("return save(1).id", AWAIT),
        ("item = save(1); return item['id']", AWAIT),
        ("item = save(1)", AWAIT),
        ("for row in save(1): pass", AWAIT),
        ("await save(1)", None),
        ("await (save(1))", None),
        ("item = save(1); return await item", None),
        ("item = save(1); await asyncio.gather(item)", None),
        ("asyncio.create_task(save(1))", None),
        ("await asyncio.gather(\n save(1),\n save(2))", None),
        ("return save(1)", AWAIT),
        ("print(f'{save(1)}')", AWAIT),
        ("asyncio.gather(save(1), save(2))", AWAIT),
        ("store = Store(); store.flush()", AWAIT),
        ("store = Store(); store = open(); store.flush()", None),
        ("kinds = {Kind.store: Store}; store.flush()", None),
        ("def later(): return save(1)", None),
        ("other.flush()", None),
        ("other.save(1)", None),
        ("flush()", None),
        ("self.close()", None),
        ("queued()", None),
        ("async for row in stream(): pass", None),
        ("def later(save): save(1)", None),
    ],
)
def test_python(statement, outcome):
    assert outcomes("app.py", PYTHON.format(statement)) == expected(outcome)


def test_a_synchronous_python_function_may_block_but_not_drop_a_coroutine():
    assert outcomes("app.py", "import time\nasync def save(): ...\ndef main():\n    time.sleep(1)\n    save()\n") == [
        AWAIT
    ]


TYPESCRIPT = """\
import fs from "node:fs";
async function save(item: Item) { await db.put(item); }
const allowed = async (user: User) => true;
function load(): Promise<Item> { return db.get(); }
async function report() { try { await send(); } catch { log(); } }
class Store {
  private async flush(): Promise<void> {}
  async run(other: Store) {
    %s
  }
}
"""


@pytest.mark.parametrize(
    "statement, outcome",
    [
        ("save(item);", AWAIT),
        ("this.flush();", AWAIT),
        ("load();", "warning missing-await"),
        ("fetch(url);", AWAIT),
        ("if (!allowed(user)) return;", AWAIT),
        ("const item = load(); return item.id;", AWAIT),
        ("const response = fetch(url); return response.json();", AWAIT),
        ("const ok = allowed(user); if (ok) go();", AWAIT),
        ("const { id } = load();", AWAIT),
        ("res.json(load());", AWAIT),
        ("const store = new Store(); store.flush();", AWAIT),
        ("report();", None),
        ("items.forEach(async (item) => { await save(item); });", "warning missing-await"),
        ("await save(item);", None),
        ("void save(item);", None),
        ("save(item).catch(log);", None),
        ("return load();", None),
        ("const item = load(); return (await item).id;", None),
        ("const item = load(); await Promise.all([item]);", None),
        ("await Promise.all(items.map((item) => save(item)));", None),
        ("useEffect(() => { save(item); });", None),
        ("other.save(item);", None),
        ("const fetch = make(); fetch('').pipe(a);", None),
        ("fs.readFileSync(path);", None),
        ("await fs.promises.readFile(path);", None),
        ("const read = () => fs.readFileSync(path);", None),
    ],
)
def test_typescript(statement, outcome):
    assert outcomes("app.ts", TYPESCRIPT % statement) == expected(outcome)


def test_blocking_is_an_error_in_a_server():
    assert outcomes("app.js", "app.get('/', async (req, res) => res.send(execSync('ls')));") == [BLOCK]


def test_javascript_may_drop_a_promise_but_not_test_it():
    source = "async function save() {}\nasync function run() { %s }"
    assert outcomes("app.js", source % "save();") == ["warning missing-await"]
    assert outcomes("app.js", source % "if (save()) go();") == [AWAIT]


def test_a_function_that_throws_again_has_not_dealt_with_its_failure():
    source = "async function save() { try { await put(); } catch (e) { %s } }\nasync function run() { save(); }"
    assert outcomes("app.ts", source % "log(e); throw e;") == [AWAIT]
    assert outcomes("app.ts", source % "log(e);") == []


def test_dropping_a_function_that_never_waits_loses_no_work():
    source = "async function setRange(a) { %s }\nasync function run() { setRange(a); }"
    assert outcomes("app.ts", source % "a.end = 1; return a;") == ["warning missing-await"]
    assert outcomes("app.ts", source % "a.end = 1; return db.put(a);") == [AWAIT]


def test_javascript_is_warned_only_of_work_that_must_finish():
    assert outcomes("app.js", "async function handle() {}\nasync function run() { handle(); }") == []


def test_an_interface_may_leave_work_running():
    assert outcomes("popup.ts", TYPESCRIPT % "document.getElementById('a'); load();") == []
    assert outcomes("ui/list.ts", TYPESCRIPT % "items.forEach(async (item) => { await save(item); });") == []
    assert outcomes("shop-ui/store.ts", TYPESCRIPT % "save();") == []
    assert outcomes("ui/store.ts", TYPESCRIPT % "load();") == []
    assert outcomes("store.ts", "import { ref } from 'vue';" + TYPESCRIPT % "load();") == []


@pytest.mark.parametrize(
    ("statement", "outcome"),
    [
        ("save();", AWAIT),
        ("refreshPrices();", "warning missing-await"),
        ("// No need to wait for this.\nsave();", None),
        ("Promise.all(a.map(async (b) => { try { await b(); } catch {} }));", "warning missing-await"),
    ],
)
def test_a_promise_that_is_dropped_on_purpose_is_no_error(statement, outcome):
    source = "async function save() {}\nasync function refreshPrices() {}\nasync function run() {\n%s\n}"
    assert outcomes("prices.ts", source % statement) == expected(outcome)


@pytest.mark.parametrize(
    ("path", "function", "outcome"),
    [
        ("routes.ts", "download(req, res)", "warning blocking-call"),
        ("routes.ts", "startServer()", None),
        ("e2e/upload.spec.ts", "download(req, res)", None),
        ("scripts/export.ts", "download(req, res)", None),
    ],
)
def test_blocking_matters_only_where_requests_wait(path, function, outcome):
    source = f"import 'express';\nasync function {function} {{ fs.readFileSync('a'); }}"
    assert outcomes(path, source) == expected(outcome)


def test_nunit_s_assertions_named_async_return_no_task():
    assert outcomes("ATests.cs", "class A { async Task B() { Assert.DoesNotThrowAsync(() => C()); } }") == []


def test_a_vue_components_script_keeps_its_lines():
    source = '<template>\n<p/>\n</template>\n<script setup lang="ts">\nasync function a() {\n  fetch(u).a\n}\n</script>'
    assert [finding.line for finding in check(SourceFile("A.vue", source.encode()), Settings())] == [6]


CSHARP = """\
class Orders {
    Task<int> Count() => Task.FromResult(1);
    void StartAsync() {}
    %s
}
"""


@pytest.mark.parametrize(
    "member, outcome",
    [
        ("async Task A() { var n = db.CountAsync().Result; }", SYNC),
        ("async Task A() { db.SaveAsync().Wait(); }", SYNC),
        ("async Task A() { var t = db.GetAsync(); use(t.Result); }", SYNC),
        ("async Task A() { Task.WaitAll(a, b); }", SYNC),
        ("async Task A() { db.GetAsync<int>().ConfigureAwait(false).GetAwaiter().GetResult(); }", SYNC),
        ("int A() => Count().Result;", "warning sync-over-async"),
        ("int A() { return db\n.CountAsync()\n.Result; }", "warning sync-over-async"),
        ("int A() => db.CountAsync().GetAwaiter().GetResult();", None),
        ("static async Task Main() { db.OpenAsync().Wait(); }", None),
        ("void A() { db.Save().Wait(); }", None),
        ("void A() { db.SaveAsync().Wait(); }", "warning sync-over-async"),
        ("int A() { var t = Count(); t.Wait(); return t.Result; }", None),
        ("async Task A() { job.Done.GetAwaiter().GetResult(); }", SYNC),
        ("void A(Task t) { t.Wait(100); }", None),
        ("async Task A() { use(reply.Content.ReadAsStringAsync().Result); }", "warning sync-over-async"),
        ("string A() => reply.Content.ReadAsStringAsync().Result;", None),
        ("public async void Execute(object parameter) { await run(); }", None),
        ("async Task A(Task t) { t.Wait(100); }", SYNC),
        ("void A() { Task.Delay(5).Wait(); }", None),
        ("int A() => Task.Run(() => Count()).GetAwaiter().GetResult();", None),
        ("async void Save() { try { await db.SaveAsync(); } catch (Exception e) { log(e); } }", None),
        ("async void Save() { try { await db.SaveAsync(); } catch (IOException) {} }", VOID),
        ("public async void Save() { try { await db.SaveAsync(); } catch {} }", None),
        ("async Task A() { Task<int> t = null; await db.Use(c => t = c.GetAsync()); use(t.Result); }", None),
        ("async Task A() { var t = Count(); await db.SaveAsync(t.Result); }", SYNC),
        ("async Task Send() { try { await io.WriteAsync(); } catch {} } async Task A() { Send(); }", None),
        ("void Dispose() { db.CloseAsync().Wait(); }", None),
        ("async Task A() { lock (gate) { db.SaveAsync().Wait(); } }", "warning sync-over-async"),
        ("async Task A() { var t = Count(); await Task.WhenAll(t, u); use(t.Result); }", None),
        ("int A(Task<int> t) => t.IsCompleted ? t.Result : 0;", None),
        ("void A(Task<int> t) { t.ContinueWith(t => use(t.Result)); }", None),
        ("async Task A() { var r = await db.GetAsync(); use(r.Result); }", None),
        ("async Task A() { use((await db.GetAsync()).Result); }", None),
        ("async Task A() { context.Result = Ok(); gate.Wait(); use(Parse().Result); }", None),
        ("async void Save() { await db.SaveAsync(); }", VOID),
        ("public async void OnGet() { await db.SaveAsync(); }", VOID),
        ("async void Save(object sender, EventArgs e) { await db.SaveAsync(); }", None),
        ("void A() { timer.Elapsed += Save; } async void Save() { await db.SaveAsync(); }", None),
        ("protected override async void OnAppearing() { await db.SaveAsync(); }", None),
        ("async Task Save() { await db.SaveAsync(); }", None),
        ("async Task A() { db.SaveChangesAsync(); }", AWAIT),
        ("async Task A() { db?.SaveAsync<int>(); }", AWAIT),
        ("async Task A() { db.SaveAsync().ConfigureAwait(false); }", AWAIT),
        ("async Task A() { Task.Delay(5); }", AWAIT),
        ("async Task A() { Count(); }", "warning missing-await"),
        (
            "async Task<object> A() { var user = db.GetAsync(); if (user == null) return 0; return Ok(user); }",
            AWAIT,
        ),
        ("object A() => Results.Ok(Count());", AWAIT),
        ("object A() => Ok(db.ListAsync());", None),
        ("async Task<object> A() => Ok(db.ListAsync());", "warning missing-await"),
        ("async Task A() { var user = db.GetAsync(); log(1); use(await user); }", None),
        ("async Task A() { var user = db.GetAsync(); pending.Add(user); }", None),
        ("void A() { db.SaveAsync(); }", "warning missing-await"),
        ("async Task A() { connection.ProcessAsync(); }", "warning missing-await"),
        ("void A() { Task.Run(() => db.SaveAsync().Wait()); }", None),
        ("void A() { %s }" % ("db.SaveAsync().Wait(); " * 4), "warning sync-over-async"),
        ("async Task A() { other?.Count(); }", None),
        ("public override void Add() { db.SaveAsync().Wait(); }", None),
        ("void A() { columns.Add(row => Count().Result); }", None),
        ("void A() { events.HandleAsync(e); }", None),
        ("async Task A() { use(_ready.Result); } Task<int> _ready;", None),
        ("async Task A() { var t = Count(); use(t.Result); use(t.Result); }", SYNC),
        ("[Fact] public async void Saves() { await db.SaveAsync(); }", None),
        ("[Test] public async void Saves() { await db.SaveAsync(); }", VOID),
        ("async Task A() { _ = db.SaveAsync(); }", None),
        ("async Task A() { await db\n.SaveAsync(); }", None),
        ("async Task A() { StartAsync(); }", None),
        ("Task A() => db.SaveAsync();", None),
        ("async Task A() { mock.Setup(db => db.GetAsync()).ReturnsAsync(1); }", None),
        ("async Task A() { Thread.Sleep(5); }", BLOCK),
        ("void A() { Thread.Sleep(5); } async Task B() { await Task.Delay(5); }", None),
    ],
)
def test_csharp(member, outcome):
    assert outcomes("Orders.cs", CSHARP % member) == expected(outcome)


def test_a_desktop_interface_may_leave_work_running_unless_it_writes():
    assert outcomes("Main.xaml.cs", CSHARP % "async Task A() { model.LoadAsync(); }") == []
    assert outcomes("Main.xaml.cs", CSHARP % "async Task A() { db.SaveAsync(); }") == ["warning missing-await"]


def test_a_controller_has_no_excuse_to_block():
    source = "class Orders : ControllerBase { int Get() => db.CountAsync().GetAwaiter().GetResult(); }"
    assert outcomes("OrdersController.cs", source) == [SYNC]


def test_a_razor_components_code_keeps_its_lines():
    source = """@page "/"
<button @onclick="Save">Save</button>
@code {
    async void Save() { await Db.SaveAsync(); }
    protected override void OnInitialized() { items = Db.ListAsync().Result; }
}"""
    findings = check(SourceFile("Page.razor", source.encode()), Settings())
    assert [(finding.rule, finding.line, finding.severity) for finding in findings] == [
        ("architecture/sync-over-async", 5, "error")
    ]


@pytest.mark.parametrize(
    "path, source",
    [
        ("a.py", PYTHON.format("save(1); time.sleep(1)")),
        ("a.ts", TYPESCRIPT % "const a = load(); a.b; fs.readFileSync(p);"),
        ("a.cs", CSHARP % "async void A() { Count().Wait(); Count(); Thread.Sleep(1); }"),
    ],
    ids=["python", "typescript", "csharp"],
)
def test_a_file_cut_off_anywhere_finds_no_more_than_the_whole(path, source):
    whole = len(outcomes(path, source))
    assert max(len(outcomes(path, source[:end])) for end in range(len(source))) <= whole


def test_a_team_that_enforces_a_rule_is_shown_every_breach():
    file = SourceFile("Orders.cs", (CSHARP % ("void A() { %s }" % ("db.SaveAsync().Wait(); " * 4))).encode())
    settings = Settings(rules={"architecture/sync-over-async": RuleSettings(severity="error")})
    assert len(list(check(file, settings))) == 4


def test_a_python_server_may_block_while_it_starts():
    assert outcomes("main.py", "import subprocess\nasync def startup():\n    subprocess.run(['migrate'])\n") == []


def test_a_components_code_behind_may_hold_handlers():
    source = CSHARP % "async void Save() { await db.SaveAsync(); }"
    assert outcomes("Orders.razor.cs", source) == ["warning async-void"]


def test_a_name_alone_makes_no_task_in_a_file_that_never_uses_one():
    assert outcomes("Orders.cs", "class Orders { void Add() { order.SaveAsync(); } }") == []
