"""Servlets, Spring MVC and JAX-RS; JDBC, Spring's templates, JPA, Hibernate, jOOQ, Jdbi."""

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
    Source,
    expand,
)
from bot.validators.injection.risks import ALL, HOST, HTML, MARKUP, PATH, SHELL, SQL, URL

_REQUESTS = "HttpServletRequest|ServletRequest|HttpServletRequestWrapper|MultipartHttpServletRequest|WebRequest"
_RESPONSES = "HttpServletResponse|ServletResponse|HttpServletResponseWrapper"
_WRAPPERS = "PrintWriter|BufferedWriter|OutputStreamWriter|PrintStream|BufferedOutputStream|DataOutputStream"
_LISTS = "ArrayList|LinkedList|Vector|Stack|ArrayDeque|HashSet|LinkedHashSet|TreeSet|CopyOnWriteArrayList"
_MAPS = "HashMap|LinkedHashMap|TreeMap|Hashtable|ConcurrentHashMap|Properties"
_MARKS = "RequestParam|PathVariable|RequestHeader|CookieValue|RequestBody|RequestPart|ModelAttribute|MatrixVariable"


def _typed(names: str) -> str:
    """A class by its simple name, or after its package."""
    return f"{names} .{names}"


def _returns_text(mark: str) -> str:
    """A method's marks end with its return type. Anything but a string is serialized."""
    return rf"(?s)^(?=.*(?:{mark}))[^\0]*\sString\0"


CATALOG = Catalog(
    inputs=r"Request\b|\brequest\.get|Mapping\b|@\w+Param\b|@PathVariable",
    outputs=r"getWriter|getOutputStream|getOut\b|(?:Print|Jsp)Writer|ServletOutputStream|(?i:text.html)"
    r"|@ResponseBody|@RestController",
    implicit_this=True,
    divides_whole=True,
    is_typed=True,
    paths=expand(
        {
            f"{_typed(_REQUESTS)} request .getRequest": Is(e.REQUEST),
            f"{_typed(_RESPONSES)} response .getResponse": Is(e.RESPONSE),
            f"<response>.getWriter|getOutputStream {_typed('JspWriter|ServletOutputStream')} .getOut": Is(e.WRITER),
            "<request>.getParameter|getParameterValues|getParameterMap|getParameterNames": e.TEXT,
            "<request>.getHeader|getHeaders|getHeaderNames|getHeaderValues|getCookies|getContentType": e.TEXT,
            "<request>.getQueryString|getRequestURI|getRequestURL|getPathInfo|getPathTranslated|getServletPath": Source(
                risks=ALL & ~URL
            ),
            "<request>.getInputStream|getReader|getPart|getParts|getFile|getRequestedSessionId": e.TEXT,
            "<request>.getServerName": e.HOST_HEADER,
            "<request>.getSession|getServletContext": e.SHARED_OBJECT,
            ".executeQuery|executeLargeUpdate|prepareStatement|prepareCall|nativeSQL": Sink(SQL),
            ".createNativeQuery|createSQLQuery|createSelectionQuery|createMutationQuery|sqlRestriction": Sink(SQL),
            ".queryForObject|queryForList|queryForMap|queryForRowSet|queryForInt|queryForLong": Sink(SQL),
            ".queryForStream|executeUpdate|addBatch|rawQuery|execSQL|createStoredProcedureQuery": Sink(SQL),
            ".inSql|notInSql|setSql|setOrderByClause JpaSort.unsafe PageHelper.orderBy": Sink(
                SQL, (), takes_fragment=True
            ),
            "QueryWrapper|LambdaQueryWrapper.last|apply|having QueryWrapper.orderByAsc|orderByDesc": Sink(
                SQL, takes_fragment=True
            ),
            "PageHelper.startPage": Sink(SQL, (2,), takes_fragment=True),
            ".batchUpdate": Sink(SQL, certain=False),
            ".execute|query|update|sql|createQuery|createUpdate|fetch|resultQuery|newQuery": Sink(SQL, certain=False),
            "writeToPage": Sink(HTML, warns=False, shown_as="`<%=`"),
            "getRuntime.exec Runtime.exec": Sink(SHELL),
            _typed("ProcessBuilder"): e.RUNS_COMMAND,
            _typed("FileInputStream|FileOutputStream|FileReader|FileWriter|FileSystemResource"): e.OPENS_FILE,
            "Files.readAllBytes|readString|readAllLines|newInputStream|newOutputStream|write|delete": e.OPENS_FILE,
            "FileUtils.readFileToString|readFileToByteArray|deleteDirectory|forceDelete .transferTo": e.OPENS_FILE,
            "FilenameUtils.getName|getExtension|getBaseName File.getName .getFileName": Cleans(PATH),
            ".openConnection|openStream": Sink(HOST, (e.RECEIVER,)),
            f".getForObject|getForEntity|postForObject|postForEntity {_typed('HttpGet|HttpPost')}": e.FETCHES,
            f"{_typed('ObjectInputStream|XMLDecoder')} .parseExpression ScriptEngine.eval": e.RUNS_CODE,
            "<response>.sendRedirect": e.REDIRECTS,
            "<writer>.print|println|write|append": e.WRITES,
            "<writer>.printf|format": e.WRITES_FORMAT,
            "ResponseEntity|Response.ok .body|entity": e.WRITES._replace(is_html_by_default=False, text_only=True),
            "<response>.setContentType|setHeader|addHeader .contentType|header": e.SETS_TYPE,
            "Integer|Long|Short|Double|Float.parseInt|parseLong|parseShort|parseDouble|parseFloat|valueOf": e.PARSES,
            f"UUID.fromString LocalDate|LocalDateTime|Instant.parse {_typed('BigDecimal|BigInteger')}": e.PARSES,
            "Boolean.parseBoolean|valueOf NumberUtils.toInt|toLong": Cleans(ALL),
            "Math.abs|max|min": e.CHOOSES,
            "Paths.get": e.PASSES_ON,
            "Jsoup.clean": Cleans(MARKUP),
            ".writeValueAsString|writeValueAsBytes|toJson": e.SERIALIZES,
            ".setParameter|setString|setObject|bind|addValue": e.LOOKS_UP,
            ".read|readFully|getChars|arraycopy": e.FILLS,
            "Pattern.compile": e.COMPILES,
            "Pattern.matches": As("fullmatch"),
            "String|MessageFormat.format": As("format"),
            "String|StringUtils.join": As("join"),
            f"String.valueOf|copyValueOf Objects|Arrays|Integer|Character.toString {_typed('String')}": As("tostring"),
            "Objects|StringUtils.equals": As("equals"),
            "StringUtils.isNumeric|isAlpha|isAlphanumeric Character.isLetterOrDigit|isDigit|isLetter": As("isalnum"),
            "StringUtils.isEmpty|isBlank": As("isempty"),
            "StringUtils.replace": As("replace"),
            "Collections.addAll": As("addall"),
            "Collections.reverse": As("reverse"),
            "Collections.sort|shuffle|swap|rotate Arrays.sort": As("sort"),
            "IOUtils.write|copy": As("write", of_second=True),
            f"{_typed(_WRAPPERS)} Objects.requireNonNull Optional.of|ofNullable": e.WRAPS,
            "Collections.unmodifiableList|unmodifiableSet|unmodifiableMap|list|enumeration": e.WRAPS,
            _typed(_LISTS): Makes("LIST"),
            "Arrays.asList List|Set|Stream.of Collections.singletonList|singleton": Makes("LIST", of_arguments=True),
            _typed(_MAPS): Makes("MAP"),
            "Map.of Collections.singletonMap": Makes("MAP", of_arguments=True),
            _typed("StringBuilder|StringBuffer|StringWriter|StringJoiner|ByteArrayOutputStream"): Makes("BUILDER"),
        }
    ),
    parameters=expand(
        {
            " ".join(f"@{mark}" for mark in _MARKS.split("|")): e.TEXT,
            "@QueryParam @PathParam @FormParam @HeaderParam @CookieParam @MatrixParam": e.TEXT,
            _typed("PrintWriter"): Is(e.WRITER),
        }
    ),
    writes=r"\.(?:print(?:ln|f)?|write|append|format)\(",
    view_data=r"setAttribute",
    routing=Routing(
        class_prefix=r"@\w*Mapping\b",
        other_type=r"(?i)produces(?![^)]*html)",
        injected=r"@\w",
        constrained=r"@(?:Pattern|Digits)\b",
        converted=r"\{NAME:(?!\.[+*])",
        segment=r"\{NAME\}",
        routes=(
            Route(
                r"@(?:Get|Post|Put|Patch|Delete|Request)Mapping",
                "",
                "String",
                _returns_text("@ResponseBody|@RestController"),
            ),
            Route(r"@(?:GET|POST|PUT|PATCH|DELETE)\b", "", "String", _returns_text("(?i:text.html)")),
        ),
    ),
)
