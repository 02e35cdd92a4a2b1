"""Flask, Quart, Django, FastAPI, Starlette, aiohttp, Tornado, CherryPy, Pyramid; the usual database libraries."""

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
from bot.validators.injection.risks import ALL, HOST, HTML, PATH, REDIRECT, SHELL, SQL

_BODY = Sink(HTML, (0, "response", "content", "text", "body"), is_body=True, text_only=True, gives=e.RESPONSE)
_STATEMENT = (0, "sql", "query", "statement", "operation", "raw_query", "text")

_HANDLER = r"@[\w.]+\.(?:route|api_route|get|post|put|patch|delete)\b|add_url_rule|MethodView|@[\w.]*expose\b"
_BODY_MODEL = r"\w+(?:Request|In|Input|Create|Update|Body|Payload|Params|Query|Filter|Form|Schema|Model)"
_FETCHES = Sink(HOST, (0, "url"))
_OPENS = Sink(PATH, (0, "path", "file", "path_or_file"))

CATALOG = Catalog(
    inputs=r"\breq(?:uest)?\.(?:[A-Z]{3}|args|form|values|json|get_|cookies|headers|files|query|path|url|body|data"
    r"|match"
    r"|view_args|params|matchdict|post|text|read|stream|referrer|user_agent|host|build_|full_path|base_url|environ"
    r"|rel_url|authorization)"
    r"|(?:[=.]|return|await) ?\w+\((?:self\.)?request[,)]|(?:flask|quart) import [^\n]*\brequest\b"
    r"|\bself\.get_(?:(?:query_|body_)?argument|cookie)|" + _HANDLER,
    outputs=r"\b(?:Response|HttpResponse(?:BadRequest|NotFound|Forbidden)?|make_response|app\.response_class"
    r"|set_data)\("
    r"|HTMLResponse|\bself\.(?:write|finish)\(|" + _HANDLER,
    paths=expand(
        {
            "request .request": Is(e.REQUEST),
            "<request>.args|form|values|json|get_json|cookies|headers|files|view_args|environ": e.STRUCTURE,
            "<request>.GET|POST|COOKIES|META|query_params|path_params|query|match_info|post": e.STRUCTURE,
            # Django keeps only the last part of an upload's name.
            "<request>.FILES": e.Source(structured=True, risks=ALL & ~PATH),
            "<request>.params|matchdict|json_body|forms": e.STRUCTURE,
            "<request>.data|get_data|stream|body|read|text|query_string|user_agent|authorization": e.TEXT,
            "<request>.path|full_path|url|base_url|path_info|get_full_path|build_absolute_uri|rel_url": e.OWN_ADDRESS,
            "<request>.host|host_url|url_root": e.HOST_HEADER,
            "<request>.referrer": e.OWN_ADDRESS,
            "<request>.origin|content_type|mimetype|access_route|input_stream": e.TEXT,
            "self.get_argument|get_arguments|get_query_argument|get_body_argument|get_cookie": e.TEXT,
            ".execute|executemany|executescript|exec|raw|query|scalar|scalars"
            " .fetch|fetchrow|fetchval|fetch_all|fetch_one": Sink(SQL, _STATEMENT, certain=False),
            ".exec_driver_sql|execute_sql|read_sql|read_sql_query|copy_expert|RawSQL objects.raw RawSQL": Sink(
                SQL, _STATEMENT
            ),
            "sqlalchemy|sql|expression|sqlmodel|db|sa.text|literal_column sql.SQL": Sink(SQL, _STATEMENT),
            ".extra": Sink(SQL, ("where", "select", "tables", "order_by")),
            "Markup mark_safe .Markup|mark_safe|SafeString": Sink(HTML, gives="<markup>"),
            "render_template_string .render_template_string jinja2|template.Template"
            " Environment|jinja_env|env|engines.from_string": Sink(HTML, (0, "source"), warns=False),
            "format_html .format_html": e.RAW_HTML,
            "make_response .make_response|HTMLResponse flask|quart|werkzeug|wrappers.Response Response": _BODY,
            ".response_class <response>.set_data|write self.write|finish": _BODY,
            "HttpResponse .HttpResponse|HttpResponseBadRequest|HttpResponseNotFound|HttpResponseForbidden": _BODY,
            "web|fastapi|responses.Response": _BODY._replace(is_html_by_default=False),
            "os.system|popen commands.getoutput asyncio.create_subprocess_shell .exec_command": Sink(SHELL),
            "subprocess.run|call|check_call|check_output|Popen|getoutput|getstatusoutput": Sink(SHELL, (0, "args")),
            "open io|codecs|aiofiles.open send_file .send_file|FileResponse|serve_file|serve_download": _OPENS,
            "os.remove|unlink|rmdir|listdir|makedirs|mkdir shutil.rmtree": _OPENS,
            "os.rename shutil.copy|copyfile|copytree|move": Sink(PATH, (0, 1)),
            ".read_text|read_bytes|write_text|write_bytes|unlink": Sink(PATH, (e.RECEIVER,)),
            "path.basename .safe_join": Cleans(PATH),
            "shlex|pipes.quote": Cleans(SHELL),
            "requests|httpx.get|post|put|patch|delete|head .urlopen|urlretrieve": _FETCHES,
            "requests|httpx.request": Sink(HOST, (1, "url")),
            "eval exec pickle|cPickle|dill|marshal.loads|load jsonpickle.decode yaml.unsafe_load": e.RUNS_CODE,
            "flask|quart|shortcuts.redirect .HttpResponseRedirect|RedirectResponse": Sink(REDIRECT, (0, "url")),
            "<response>.headers": Is(e.RESPONSE),
            "<response>.set|add|update self.set_header": e.SETS_TYPE,
            "<markup>.format|join|escape Markup.escape bleach|nh3.clean .conditional_escape|quoteattr": e.ESCAPES_HTML,
            "sql.Identifier|Literal .mogrify|bindparam|literal": Cleans(SQL),
            "sqlalchemy|sqlmodel|sa|db|sql.select|insert|update|delete|and_|or_ .filter_by|where|params": e.LOOKS_UP,
            "int float uuid.UUID decimal.Decimal .strptime|fromisoformat|ip_address|ip_network": e.PARSES,
            "max min abs": e.CHOOSES,
            "ord": Cleans(ALL, "code"),
            "chr": e.Decodes("code"),
            ".get_object_or_404": e.LOOKS_UP,
            "bool round hash id type isinstance hasattr sum urls.reverse|reverse_lazy": Cleans(ALL),
            "print": e.PRINTS,
            "range": e.COUNTS,
            "json.dumps jsonify .jsonify|send_from_directory|stream_with_context": e.SERIALIZES,
            "json.loads|load ast.literal_eval pickle.dumps codecs.encode|decode": e.PASSES_ON,
            "abort .abort sys.exit": e.ABORTS,
            "re.compile": e.COMPILES,
            "re.fullmatch": As("fullmatch"),
            "re.match": As("match"),
            "re.search": As("search"),
            "re.sub": As("sub"),
            "str repr bytes bytearray .force_str|dedent": As("tostring"),
            "len": As("length"),
            "all": As("all"),
            "any": As("any"),
            "next": As("next"),
            "getattr": As("get"),
            "setattr": As("put"),
            "enumerate": As("enumerate"),
            "copy.copy|deepcopy": As("copy"),
            "iter string.Template": e.WRAPS,
            "list tuple set frozenset collections.deque queue.Queue": Makes("LIST"),
            "dict collections.OrderedDict|defaultdict types.SimpleNamespace .ConfigParser|RawConfigParser": Makes(
                "MAP"
            ),
            "io.StringIO|BytesIO": Makes("BUILDER"),
        }
    ),
    parameters=expand({"request req Request HttpRequest": Is(e.REQUEST)}),
    assigned=expand({"<response>.data|content|body|text": _BODY, "<response>.mimetype|content_type": e.SETS_TYPE}),
    routing=Routing(
        routes=(
            Route(
                r"@[\w.]+\.(?:get|post|put|patch|delete|api_route)\(", "fastapi", f"str|{_BODY_MODEL}|", "HTMLResponse"
            ),
            Route(
                rf"@(?!router\.)[\w.]+\.(?:route|get|post|put|patch|delete)\(|{e.REGISTERED}|MethodView",
                "",
                "str|",
                "",
                "<path:NAME>",
            ),
            Route(r"@[\w.]*expose\b", "cherrypy", "str|"),
        ),
        registration=r"add_url_rule\(([^()]*+)",
        verbs=("get", "post", "put", "patch", "delete"),
        fixed_path=r"""\.(?:route|get|post|put|patch|delete)\(\s*(['"])[^'"<{]*\1\s*[,)]""",
        injected=r"Depends|Security|Literal",
        constrained=r"\b(?:pattern|regex)\s*=",
        converted=r"<(?!string\b|path\b|str\b)\w+[^<>]*:NAME>|\{NAME:(?:int|float|uuid)",
        segment=r"<(?:string:)?NAME>|\{NAME\}",
        untyped=r"[<:{]NAME[>}]|^[^@]*$|expose\b",
    ),
)
