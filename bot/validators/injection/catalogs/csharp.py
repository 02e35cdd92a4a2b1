"""ASP.NET Core (controllers, minimal APIs, Razor Pages, Blazor) and Web Forms; ADO.NET, EF Core and Dapper."""

from bot.validators.injection.catalogs import effects as e
from bot.validators.injection.catalogs.effects import (
    As,
    Catalog,
    Cleans,
    Is,
    Makes,
    Route,
    Routing,
    Sink,
    expand,
)
from bot.validators.injection.risks import ALL, HTML, PATH, SQL

_COMMANDS = (
    "SqlCommand|SqliteCommand|SQLiteCommand|NpgsqlCommand|MySqlCommand|OracleCommand|OleDbCommand|OdbcCommand"
    "|SqlDataAdapter|MySqlDataAdapter|NpgsqlDataAdapter|OleDbDataAdapter|CommandDefinition"
)
_IF_HTML = Sink(HTML, (0, "content"), is_body=True, is_html_by_default=False)

CATALOG = Catalog(
    inputs=r"\b(?:Http)?Request\b|Controller\b|PageModel|\.Map(?:Get|Post|Put|Patch|Delete)\("
    r"|\[(?:From|Bind|Supply|Http)",
    outputs=r"\.Write(?:Async)?\(|(?i:text.html)",
    implicit_this=True,
    divides_whole=True,
    is_typed=True,
    capitalises_methods=True,
    paths=expand(
        {
            "Request .Request HttpRequest HttpRequestBase HttpRequestData": Is(e.REQUEST),
            "Response .Response HttpResponse <response>.Headers|Output": Is(e.RESPONSE),
            "<request>.Query|Form|Headers|Cookies|RouteValues|QueryString|Params|Body|Item": e.TEXT,
            "<request>.Path|RawUrl|Url|UrlReferrer|GetDisplayUrl": e.OWN_ADDRESS,
            "<request>.ReadFormAsync|ReadFromJsonAsync|UserAgent|InputStream": e.TEXT,
            "BindProperty SupplyParameterFromQuery SupplyParameterFromForm FromQuery FromRoute": e.TEXT,
            f"{_COMMANDS} .{_COMMANDS}": Sink(SQL, (0, "cmdText", "commandText")),
            ".FromSqlRaw|ExecuteSqlRaw|ExecuteSqlRawAsync|SqlQueryRaw"
            "|ExecuteSqlCommand|ExecuteStoreQuery|CreateSQLQuery": Sink(SQL, (0, "sql")),
            ".Query|QueryAsync|QueryFirst|QueryFirstAsync|QueryFirstOrDefault|QueryFirstOrDefaultAsync|QuerySingle"
            "|QuerySingleAsync|QuerySingleOrDefault|QuerySingleOrDefaultAsync|QueryMultiple|QueryMultipleAsync"
            "|Execute|ExecuteAsync|ExecuteScalar|ExecuteScalarAsync|ExecuteReader|CreateQuery|SqlQuery": Sink(
                SQL, (0, "sql"), certain=False
            ),
            ".FromSql|FromSqlInterpolated|ExecuteSql|ExecuteSqlAsync|ExecuteSqlInterpolated|AddWithValue": e.LOOKS_UP,
            "Html.Raw HtmlString MvcHtmlString MarkupString .AppendHtml|SetHtmlContent": e.RAW_HTML,
            "Process.Start ProcessStartInfo": e.RUNS_COMMAND,
            "File.ReadAllText|ReadAllBytes|ReadAllLines|ReadAllTextAsync|ReadAllBytesAsync|OpenRead": e.OPENS_FILE,
            "File.WriteAllText|WriteAllBytes|WriteAllTextAsync|WriteAllBytesAsync|Create|Delete": e.OPENS_FILE,
            "FileStream PhysicalFile Directory.Delete|GetFiles <response>.WriteFile|TransmitFile": e.OPENS_FILE,
            "Path.GetFileName|GetExtension|GetFileNameWithoutExtension": Cleans(PATH),
            "WebRequest.Create HttpClient.GetAsync|PostAsync|GetStringAsync|GetStreamAsync": e.FETCHES,
            "WebClient.DownloadString|DownloadData": e.FETCHES,
            "BinaryFormatter|LosFormatter.Deserialize CSharpScript.EvaluateAsync|RunAsync": e.RUNS_CODE,
            "Redirect <response>.Redirect": e.REDIRECTS,
            ".AddMarkupContent": Sink(HTML, (1,)),
            "<response>.Write|WriteAsync": e.WRITES,
            "Content Results|TypedResults|self.Content|Text": _IF_HTML,
            "<response>.Add|Append": e.SETS_TYPE,
            "int|long|short|double|decimal|float|bool|Int32|Int64|Guid|DateTime|Enum.Parse": e.PARSES,
            "Convert.ToInt16|ToInt32|ToInt64|ToDouble|ToDecimal|ToBoolean|ToDateTime": e.PARSES,
            "int|long|short|double|decimal|float|bool|Int32|Int64|Guid|DateTime|Enum.TryParse": As("isalnum"),
            "nameof typeof": Cleans(ALL),
            "Default.Encode": e.ESCAPES_HTML,
            "JsonConvert.SerializeObject": e.SERIALIZES,
            "Regex": e.COMPILES,
            "Regex.IsMatch|Match": As("search"),
            "Regex.Replace": As("replaceall"),
            "string|String.Format": As("format"),
            "string|String.Join": As("join"),
            "string|String.Concat": As("concat"),
            "string|String.Equals": As("equals"),
            "string|String.IsNullOrEmpty|IsNullOrWhiteSpace": As("isempty"),
            "char.IsDigit|IsLetter|IsLetterOrDigit": As("isalnum"),
            "Convert.ToString": As("tostring"),
            "List HashSet Queue Stack ArrayList": Makes("LIST"),
            "Dictionary Hashtable ConcurrentDictionary": Makes("MAP"),
            "StringBuilder .StringBuilder StringWriter": Makes("BUILDER"),
        }
    ),
    parameters=expand({"@FromQuery @FromRoute @FromForm @FromBody @FromHeader": e.TEXT}),
    assigned=expand(
        {
            ".CommandText|SelectCommand": Sink(SQL),
            ".InnerHtml": e.RAW_HTML,
            "ContentResult.Content": _IF_HTML,
            "<response>|ContentResult.ContentType": e.SETS_TYPE,
        }
    ),
    writes=r"\.Write\(",
    routing=Routing(
        class_prefix=r"\[Route\b",
        other_type=r"(?i)produces(?![^)]*html)",
        injected=r"FromServices",
        constrained=r"RegularExpression|AllowedValues",
        converted=r"\{NAME:(?:int|long|guid|alpha|regex)",
        segment=r"\{NAME\??\}",
        routes=(
            Route(r"\[(?:Http[A-Z]|Route\b)|\.Map(?:Get|Post|Put|Patch|Delete)\(", binds="[sS]tring"),
            Route(
                r"(?s)^(?!.*NonAction)[^\0]*\bpublic\b.*\0.*(?:Controller|ControllerBase|PageModel)\b",
                binds="[sS]tring",
            ),
        ),
    ),
)
