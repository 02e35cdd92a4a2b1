import pytest

from bot.config.settings import Settings
from bot.validators.architecture.services import check, needs
from bot.validators.source import SourceFile

CONTEXT, CAPTIVE = "architecture/dbcontext-lifetime", "architecture/captive-dependency"
DATA = {"Web/Data/Shop.cs": "public class Shop(DbContextOptions<Shop> options) : IdentityDbContext<User>(options) {}"}


def findings(files):
    return list(check({path: SourceFile(path, text.encode()) for path, text in (DATA | files).items()}, Settings()))


def places(files):
    return [(finding.rule, finding.path, finding.line) for finding in findings(files)]


def solution(registrations, parameter):
    return {
        "Web/Program.cs": "builder.Services\n" + "\n".join(f".{each}" for each in registrations) + ";",
        "Web/Cache.cs": f"public class Cache : ICache {{\n  public Cache(ILogger<Cache> log,\n {parameter} a) {{}}\n}}",
        "Web/Prices.cs": "public class Prices(IBasket basket) {}",
    }


@pytest.mark.parametrize(
    "path, source, line",
    [
        ("Web/Orders.razor", '@page "/"\n@inject {} Db\n', 2),
        ("Web/Orders.razor", "<p/>\n@code {{\n  [Inject] private {} Db {{ get; set; }}\n}}", 3),
        ("Web/Orders.razor.cs", "partial class Orders {{\n  [Inject]\n  public {}? Db {{ get; set; }}\n}}", 3),
        ("Web/Orders.razor.cs", "public partial class Orders({} db) {{}}", 1),
        ("Web/Orders.cs", "class Orders : ComponentBase {{\n public Orders({} db) {{}} }}", 2),
    ],
)
def test_a_component_needs_a_factory(path, source, line):
    assert places({path: source.format("Web.Data.Shop")}) == [(CONTEXT, path, line)]
    assert places({path: source.format("IDbContextFactory<Shop>")}) == []


def test_pages_controllers_and_comments_may_have_a_context():
    files = {
        "Web/Index.cshtml": "@inject Shop Db",
        "Web/Orders.razor": "@*\n@inject Shop Db\n*@",
        "Web/OrdersController.cs": "class OrdersController(Shop db) : Controller {}",
    }
    assert places(files) == []


@pytest.mark.parametrize(
    "registrations, parameter, rule",
    [
        (["AddSingleton<ICache, Cache>()"], "Shop", CONTEXT),
        (["AddHostedService<Cache>()", "AddDbContext<Shop>(o => o.UseSqlite())"], "Shop", CONTEXT),
        (["AddSingleton<ICache, Cache>()", "AddScoped<IBasket, Basket>()"], "IBasket", CAPTIVE),
        (["TryAddSingleton<Cache>()", "AddScoped<IBasket>(_ => new Basket())"], "IEnumerable<IBasket>", CAPTIVE),
        (["AddSingleton(typeof(Cache))", "AddScoped(typeof(IStore<>), typeof(Store<>))"], "IStore<Order>", CAPTIVE),
        (["AddSingleton<Cache>()", "AddTransient<Prices>()", "AddScoped<IBasket, Basket>()"], "Prices", CAPTIVE),
        (["AddSingleton<Cache>()"], "IOptionsSnapshot<Limits>", CAPTIVE),
        (["AddSingleton<Cache>()"], "IDbContextFactory<Shop>", None),
        (["AddSingleton<Cache>()", "AddScoped<IBasket, Basket>()"], "IServiceScopeFactory", None),
        (["AddScoped<Cache>()", "AddScoped<IBasket, Basket>()"], "IBasket", None),
        (["AddSingleton<Cache>()", "AddSingleton<IBasket, Basket>()"], "IBasket", None),
        (["AddSingleton<Cache>()", "AddTransient<Prices>()", "AddTransient<IBasket, Prices>()"], "Prices", None),
        (["AddSingleton<Cache>()", "AddScoped<IStore<User>, Users>()"], "IStore<Order>", None),
        (["AddSingleton<ICache>(new Cache(log, own))", "AddScoped<IBasket, Basket>()"], "IBasket", None),
        (["AddScoped<IBasket, Basket>() // .AddSingleton<Cache>()\n"], "IBasket", None),
    ],
)
def test_a_singleton_across_files(registrations, parameter, rule):
    assert places(solution(registrations, parameter)) == ([(rule, "Web/Cache.cs", 3)] if rule else [])


def test_the_message_shows_the_way():
    [finding] = findings(
        solution(["AddSingleton<Cache>()", "AddTransient<Prices>()", "AddScoped<IBasket>()"], "Prices")
    )
    assert finding.message == "The singleton `Cache` holds the scoped `IBasket` through `Prices`."


def test_a_factory_captures_only_what_it_takes_from_the_root():
    factory = "AddSingleton<ICache>(sp => new Cache(null, {}.GetRequiredService<Shop>()))"
    assert places(solution([factory.format("sp")], "Shop")) == [(CONTEXT, "Web/Program.cs", 2)]
    assert places(solution([factory.format("scope.ServiceProvider")], "Shop")) == []


def test_workers_and_middleware_are_singletons_without_being_registered():
    files = {
        "Web/Worker.cs": "class Worker(Shop db) : BackgroundService {}",
        "Web/Audit.cs": "class Audit(RequestDelegate next, Shop db) {}",
        "Web/Trace.cs": "class Trace(RequestDelegate next) { Task InvokeAsync(HttpContext c, Shop db) => next(c); }",
    }
    assert places(files) == [(CONTEXT, "Web/Worker.cs", 1), (CONTEXT, "Web/Audit.cs", 1)]


def test_each_application_has_its_own_lifetimes():
    files = solution(["AddSingleton<Cache>()", "AddSingleton<IBasket, Basket>()"], "IBasket")
    assert places(files | {"Api/Program.cs": "services.AddScoped<IBasket, Basket>();"}) == []


def test_it_runs_only_when_dotnet_source_changes():
    assert needs(["app.py", "tests/OrderTests.cs"], Settings()) is None
    wanted = needs(["Web/Program.cs"], Settings())
    assert list(filter(wanted, ["Web/A.razor", "Web/A.css", "tests/Host.cs"])) == ["Web/A.razor"]


def test_a_singleton_may_hold_the_accessor_of_the_current_request():
    registrations = ["AddSingleton<ICache, Cache>()", "AddScoped<IHttpContextAccessor, HttpContextAccessor>()"]
    assert findings(solution(registrations, "IHttpContextAccessor")) == []
