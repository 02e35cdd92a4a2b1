"""Express, Fastify, Koa, Hono, NestJS, Next.js, Node's http and the browser; the usual drivers and query builders."""

from bot.validators.injection.catalogs import effects as e
from bot.validators.injection.catalogs.effects import As, Catalog, Cleans, Is, Makes, Routing, Sink, Source, expand
from bot.validators.injection.risks import ALL, CODE, HTML, MARKUP, PATH, REDIRECT, SHELL, SQL, URL

_SENDS = Sink(HTML, is_body=True, text_only=True, gives=e.RESPONSE)
_BROWSER_QUERY = Source(risks=e.BROWSER_TEXT.risks | REDIRECT)
_BROWSER_STRUCTURE = _BROWSER_QUERY._replace(structured=True)
_FILE_FUNCTIONS = "readFile|writeFile|appendFile|unlink|rm|rmdir|readdir|mkdir"
_SYNC_FILE_FUNCTIONS = "|".join(f"{name}Sync" for name in _FILE_FUNCTIONS.split("|"))

CATALOG = Catalog(
    inputs=r"\b(?:req|request|ctx)\.(?:query|params?|body|headers?|cookies|url|originalUrl|path|json"
    r"|get|on|text|formData|nextUrl|request|payload|files?|hostname)\b"
    r"|\blocation\.(?:hash|search|href|pathname)\b|\bdocument\.(?:URL|documentURI|referrer)\b"
    r"|\bc\.req\b|=\s*(?:req|request)\b|\bres\.(?:send|write|end)\b"
    r"|[sS]earchParams|useParams|@(?:Query|Param|Body|Headers)\(|\$route|useRoute\b",
    outputs=r"\b(?:res|response|reply)\b[^;\n]*\.(?:send|write|end)\("
    r"|\n\s*\.(?:send|end)\(|\.html\(|\.body\s*=|text/html",
    replaces_once=True,
    has_default_imports=True,
    paths=expand(
        {
            "req <context>.request|req c.req": Is(e.REQUEST),
            "res <context>.response|res <response>.status|code": Is(e.RESPONSE),
            "<reply>.status|code": Is("<reply>"),
            "<request>|<context>.query|params|body|headers|cookies|payload": e.STRUCTURE,
            # The server chooses where an upload is kept.
            "<request>|<context>.files|file": Source(structured=True, risks=MARKUP | SQL),
            "<request>.json|formData|on|queries|parseBody": e.STRUCTURE,
            "<request>|<context>.url|originalUrl|path": Source(risks=ALL & ~URL),
            "<request>|<context>.hostname": e.HOST_HEADER,
            "<request>|<context>.querystring|nextUrl|get|header|param|text": e.TEXT,
            "location.hash|search": _BROWSER_QUERY,
            "location.assign|replace": e.REDIRECTS,
            "location.href|pathname document.URL|documentURI|referrer": e.BROWSER_TEXT._replace(
                is_percent_encoded=True
            ),
            "useSearchParams useParams .useSearchParams|useParams": _BROWSER_STRUCTURE,
            "$route|useRoute.query|params|hash": _BROWSER_STRUCTURE,
            ".query|execute|exec|run|all|get|each|prepare|raw|unsafe|literal|any|one|many|none|oneOrNone": Sink(
                SQL, certain=False
            ),
            ".where|andWhere|orWhere|having": Sink(SQL, certain=False),
            ".$queryRawUnsafe|$executeRawUnsafe .whereRaw|orWhereRaw|orderByRaw|havingRaw|joinRaw|groupByRaw": Sink(
                SQL, takes_fragment=True
            ),
            "createQueryBuilder|queryBuilder|qb.orderBy .addOrderBy": Sink(SQL, takes_fragment=True),
            "<response>.send": _SENDS,
            "<response>.write|end": _SENDS._replace(is_sniffed=True),
            "<reply>.send": _SENDS._replace(is_html_by_default=False),
            "c|<context>.html": _SENDS,
            "Response NextResponse .NextResponse": _SENDS._replace(is_html_by_default=False),
            "document.write|writeln .createContextualFragment": e.RAW_HTML,
            ".bypassSecurityTrustHtml|unsafeHTML|setHTMLUnsafe|trustAsHtml Handlebars.SafeString": e.RAW_HTML,
            ".html": e.RAW_HTML._replace(gives="<jquery>"),
            "<jquery>.append|prepend|before|after|replaceWith": Sink(HTML, warns=False, gives="<jquery>"),
            "toastr.success|info|warning|error bootbox|alertify.alert|confirm .bindPopup|bindTooltip": Sink(
                HTML, warns=False
            ),
            "child_process.exec|execSync shelljs.exec execAsync execPromise": Sink(SHELL),
            "child_process.spawn|spawnSync|execFile|execFileSync": e.RUNS_COMMAND,
            f"fs|promises|fs-extra.{_FILE_FUNCTIONS}|{_SYNC_FILE_FUNCTIONS}": e.OPENS_FILE,
            "fs|fs-extra.createReadStream|createWriteStream <response>.sendFile|sendfile|download": e.OPENS_FILE,
            "path.basename|extname": Cleans(PATH),
            "fetch node-fetch.fetch axios|got|http|https|superagent.get|post|put|head axios.axios got.got": e.FETCHES,
            "eval vm.runInNewContext|runInThisContext|runInContext .unserialize": e.RUNS_CODE,
            "Function": Sink(CODE, at=()),
            "<response>|<reply>|<context>.redirect": Sink(REDIRECT, at=()),
            "$ jQuery jquery.$ <jquery>.find|parent|children|closest|first|last": Is("<jquery>"),
            ".insertAdjacentHTML": Sink(HTML, (1,)),
            "<response>|<reply>|<context>.type|contentType|set|setHeader|header|writeHead|attachment": e.SETS_TYPE,
            "Number parseInt parseFloat BigInt Boolean Date Number.parseInt|parseFloat": Cleans(ALL),
            "Math.floor|ceil|round|min|max|abs|trunc .toFixed|toISOString|toLocaleDateString": Cleans(ALL),
            "mysql|mysql2|SqlString|pg-format.format": e.LOOKS_UP,
            "Number.isInteger|isFinite validator.isInt|isNumeric|isAlphanumeric|isAlpha": As("isalnum"),
            "isNaN": As("isnan"),
            "JSON.stringify": e.SERIALIZES,
            "RegExp": e.COMPILES,
            "String": As("tostring"),
            "util.format": As("format"),
            "Object.keys": As("keys"),
            "Object.values": As("values"),
            "Object.entries": As("entries"),
            "Object.assign": As("update"),
            "Object.hasOwn": As("contains"),
            "Object.freeze Promise.resolve": e.WRAPS,
            "Array Set Array.from": Makes("LIST"),
            "Map": Makes("MAP"),
        }
    ),
    parameters=expand(
        {
            "req request Request NextRequest NextApiRequest FastifyRequest IncomingMessage @Req": Is(e.REQUEST),
            "res response NextApiResponse ServerResponse @Res": Is(e.RESPONSE),
            "reply FastifyReply": Is("<reply>"),
            "ctx": Is("<context>"),
            "@Query @Param @Body @Headers": e.TEXT,
        }
    ),
    routing=Routing(constrained=r"Parse\w+Pipe"),
    assigned=expand(
        {
            ".innerHTML|outerHTML|srcdoc jsx.dangerouslySetInnerHTML": e.RAW_HTML,
            "location.href window.location": e.REDIRECTS,
            "<context>|<response>.body": _SENDS,
            "<context>|<response>.type": e.SETS_TYPE,
        }
    ),
)
