"""Tells from a task's words who does it, and what shows that it is done."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum

from bot.model.regex import regex
from bot.model.specs.features import Feature, Layout, Task
from bot.specs.layouts import convention_of
from bot.validators.languages import language_of

_READ_CHARACTERS = 2_000
_OTHER_CODE = (".tf", ".yml", ".yaml", ".rs", ".rb", ".php", ".kt", ".swift", ".dart", ".vue", ".svelte", ".c", ".cpp")


class TaskKind(StrEnum):
    CHANGE = "change"
    """An agent changes files."""
    CHECK = "check"
    """An agent looks at something, mends what it finds, and reports."""
    TESTS = "tests"
    """It asks only that the tests pass."""
    PERSON = "person"
    OUTSIDE = "outside"
    """It acts on something other than the repository's files."""

    @property
    def is_for_people(self) -> bool:
        return self in (TaskKind.PERSON, TaskKind.OUTSIDE)


def _pattern(text: str) -> re.Pattern[str]:
    """Compiles a pattern that is laid out over lines. A space stands for itself, except around a line's end."""
    return regex(re.sub(r" *\n *", "", text), re.IGNORECASE)


_PEOPLE = "human|person|manual|manually|user|owner|operator|ops|maintainer|qa"
_LIVE = r"""
    (?:prod|production|staging|live|uat|pre-?prod|canary|(?:dev|test|main)net)\b
    (?![- ](?:build|bundle|mode|code|dependenc|config|like|e2e|stack|reload|preview))
"""
_TAG_FOR_AGENT = _pattern(r"\[agent\]")
_TAG_FOR_PEOPLE = _pattern(rf"""
    \[(?:{_PEOPLE})(?:[ -](?:only|step|task|action|gate))?\]|\((?:human|manual|manually|by hand)(?: \w+)?\)
    |^\W*(?:{_PEOPLE})(?: (?:only|step|task|action))?\W{{0,3}}(?::|—| -)(?! *`?[\w/-]+\.md)
    |\b(?:requires?|needs?) (?:a )?(?:human|person)\b(?![- ]readable)|\bdeferred to (?:the )?(?:{_PEOPLE})\b
    |^\W*(?:deferred|cancell?ed|skip(?:ped)?|obsolete|n/a)\W{{0,3}}(?::|—| -|\()|^~~[^~]*~~\W*(?:$|[(—])
    |\[(?:future|deferred|skipped|cancell?ed|out of scope)\]|\((?:deferred|skipped|cancell?ed)(?:\)|(?::| -| —) \w+ ).*$
""")
_OPENING = _pattern(r"""
    ^(?:[\W_]*\[[^\]]{0,30}\]|\W*\([\w -]{1,12}\)|\W*T\d\w{1,4}\b)*[^\w`]*
    (?:(?:final |last )?(?:checkpoint|step|gate|verification|validation)(?: \d+)?\W*[:—–-]\W*)?
""")  # noqa: RUF001 - people type long dashes.
_SENTENCE_END = _pattern(r"\. ")
_CHECKPOINT = _pattern(r"\W*(?:final )?checkpoint\b")
_CLAUSE_END = _pattern(r"(?:[;:]|,? (?:and then|then|and)(?= )|,(?= )| [—→]) +")
_LEAD_IN = _pattern(r"^(?:(?:then|and|finally|also|optionally|first|locally|fully) )*(?:re-?(?=run|test|ver|dep))?")

_WRITES = _pattern(r"""
    (?:add|create|write|implement|update|extend|define|fix
    |build (?!and\b|&|succeeds|passes|the (?:project|solution|app)\b)
    |refactor|replace|remove|rename|move|wire|document|rewrite|make|introduce|modify|extract|change|edit|handle|support
    |(?:re)?wrote|`[\w./-]+\.\w+`\W*[:—]|crear|implementar|agregar|añadir|escribir|actualizar)
""")
_BY_A_PERSON = _pattern(r"""
    manually (?!updat|add|writ|edit|creat|mirror)|manual (?:[\w-]+ ){0,2}(?:test|check|verif|valid|qa|smoke|review|walk
    |demo|run|pass|step|accept|e2e|regress|inspect)|(?:perform|do|execute|run|complete|conduct) (?:[\w-]+ ){0,3}
    (?:manual|visual|usability|exploratory|user acceptance|user testing|uat)\b
    |visual(?:ly)? (?:check|verif|inspect|confirm|review|qa)
    |(?:get|obtain|request|await|wait for|seek|collect|gather) [^;]{0,50}\b(?:approval|sign-?off|review|feedback
    |consent|confirmation|go-ahead|credentials|api key|licen[cs]e)\b|(?:[\w-]+ ){0,3}sign[- ]?off\b|signs? off\b
    |(?:ask|talk|discuss|meet|interview|consult|coordinate|agree|contact|train|brief|demo|present)\b
    (?: \S+){0,6}? (?:with|team|users?|owners?|stakeholders?|customers?|legal|staff|support|vendor)\b
    |review [^;]{0,50}\bwith (?:the )?(?:team|stakeholders|owner|legal)
    |(?:have|ask) (?:a|an|the) [\w -]{1,30} (?:review|approve|check|verify|confirm|test)
    |(?:the )?(?:stakeholder|product owner|legal|human|peer|maintainer|user|operator)s? (?:review|approv|accept|confirm)
    |(?:schedule|hold|book) (?:a|an|the) [\w -]{0,30}(?:meeting|call|session|review|demo|window)
    |(?:test|verify|check|confirm|validate|try)\b[^;]{0,120}\b(?:manually|by hand|visually
    |on (?:a |an )?(?:real|physical) \w+|with (?:a )?(?:screen reader|real users))
    |on (?:a|an|the) (?:real |physical )?(?:device|phone|iphone)\b|手动 ?\w{0,4} ?(?:测试|验证)
    |人工|手動(?:で|テスト|確認)
    |(?:prueba|verificación|validación|teste)s? (?:manua|visual)|(?:probar|verificar|validar|testar) (?:manual|visual)
    |(?:[\w.]+ ){0,3}approved(?: by\b|\W*$)|(?:take|tomar) screenshots\b|(?:conduct|hold|give) [\w ]{0,20}training\b
    |[^;]{0,60}\b(?:solicitar|obtener|esperar) (?:la )?aprobación
""")
_PLACES = r"""
    (?:(?:aws|gcp|azure|cloud|stripe|vercel|netlify|supabase|firebase|cloudflare|github|google|developer|hosting|auth0)
    [ ](?:\w+ )?(?:console|dashboard|portal|ui|settings)|app store|play store|repo(?:sitory)? settings|[\w-]+\.com)\b
"""
_ON_THE_WORLD = _pattern(rf"""
    (?:deploy|roll ?out|cut ?over|go live|announce|decommission|provision|soak)(?![\w-]| (?:script|workflow|config))
    |(?:roll ?back|promote|ship)(?: it\b|\W*$|\b[^;]{{0,40}}\b(?:release|deploy\w*|build|version|{_LIVE}))
    |(?:submit|upload)\b[^;]{{0,50}}\b(?:testflight|(?:app|play|web) store|for review)
    |publish the [\w ]{{0,20}}(?:site|docs)
    |(?:delete|destroy|tear down|terminate|shut down|resize) [^;`]{{0,30}}\b(?:bucket|cluster|instance|vm|droplet)s?\b
    |(?:enable|turn on|flip|ramp)\b[^;]{{0,50}}\bfor (?:\d+ ?%|all (?:users|customers)|everyone)|charge a real\b
    |(?:set|add|configure|store) [^;]{{0,50}}\bsecrets? (?:in|to|on) (?:github|the (?:repo|vault|ci)|vault|ci)\b
    |(?:publish|release|tag|cut|trigger)\b[^;]{{0,50}}\b(?:npm|pypi|nuget|crates|registry|marketplace|store|release
    |packages?|image|version|v?\d+\.\d+|deploy\w*|pipeline)\b|(?:publish|release|merge|push)\W*$
    |push (?:to\b|(?:the |all )?(?:branch|changes|commits?|tags?|image))|merge (?:to|into|the (?:pr|pull|branch)|pr)\b
    |(?:open|submit|raise|file|create) (?:an? |the )?(?:draft |follow-up |github )?(?:pr|pull request|merge request)
    (?![ -](?:templ|check|work))\b|(?:after|post|once)[ -](?:the )?(?:pr |is )*(?:merge|deploy|release)
    |archive (?:the|this) (?:openspec )?(?:change|spec|feature|proposal)
    |(?:execute|run|perform|start|kick off|launch) (?:[\w-]+ ){{0,4}}
    (?:backfills?|cut-?over|rollout|deployment|purge|data migration)\b
    (?! (?:unit |integration )?(?:test|spec))|backfill (?:the |all )?(?:existing|historical|production)
    |(?:execute|run|apply|enable|disable|turn|flip|switch|set|migrate|seed|restart|scale|drop|delete|purge|truncate|import
    |restore|back ?up|verify|confirm|check|test|smoke[- ]test|validate|monitor|watch|observe|configure|load)\b
    [^;]{{0,100}}\b(?:in|on|against|to|from) (?:the )?{_LIVE}
    |(?:production|prod) (?:release|deploy|rollout)\w*\W*$
    |(?:execute|run|apply|migrate|restart|drop|delete|purge|truncate|back ?up|monitor|watch) (?:the |all )?{_LIVE}
    |(?:rotate|revoke) [^;]{{0,40}}\b(?:keys?|secrets?|credentials|certificates?|passwords?)\b
    |(?:notify|inform|e-?mail|tell) (?:the |all |affected |existing )*(?:team|customers|stakeholders|support|partners)
    |(?:send|post) [^;]{{0,40}}\b(?:announcement|newsletter|release notes|to (?:all )?(?:customers|stakeholders))
    |(?:monitor|watch|observe) [^;]{{0,80}}\b(?:for \w+ (?:hours?|days?|weeks?)
    |after (?:the )?(?:deploy|release|rollout))
    |(?:buy|purchase|sign up for)\b|(?:update|point|switch|change|configure) (?:the )?dns\b|(?:in|on) (?:the )?{_PLACES}
    |(?:configure|set|enable|create|register|add)\b[^;`]{{0,80}}\b(?:in|on) (?:the )?{_PLACES}
    |\W*--no-ff\W* merge|merge \W*--no-ff|delete (?:the )?(?:remote |feature )?branch\W*$|`gh (?:release|pr) create
    |(?:watch|wait for) (?:the )?ci\b|(?:close|reopen|comment on) (?:the )?(?:github )?(?:issues?|tickets?) ?(?:#|\W*$)
    |(?:final )?(?:production|prod|staging) (?:smoke )?(?:test|check|verification|validation)\W*$
    |(?:production|prod|staging) (?:release|deploy\w*|rollout|cut-?over)(?: with\b| to\b| and\b| on\b)
    |(?:update|install|replace|copy)\b[^;]{{0,30}}(?:~/|/usr/|/etc/)|(?:提交并)?推送|(?:创建|提交|更新) ?[PM]R
    |archivar (?:el|la) (?:change|cambio|spec)|(?:abrir|crear) (?:el |un |o |um )?pr\b
    |部署|上线|发布(?:到|版本)|关闭 ?(?:github )?issue
    |デプロイ|[^;]{{0,20}}(?:本番|ステージング)[^;]{{0,20}}デプロイ
    |(?:desplegar|implantar|hacer (?:push|deploy|merge)|publicar (?:al|en|no))\b
""")
_COMMAND_ON_THE_WORLD = _pattern(r"""
    `(?![^`]*--(?:dry-run|local))[^`]*\b(?:git push|gh (?:pr|release|secret)|(?:npm|pnpm|yarn|cargo|poetry|uv) publish
    |twine upload|(?:docker|nuget) push|(?:terraform|tofu) (?:apply|destroy)|pulumi up|kubectl (?:apply|delete|rollout)
    |helm (?:install|upgrade)|[\w-]+[ :]deploy|deploy\.sh|--prod|openspec (?:archive|sync)|supabase db push)\b
""")
_RUNS = _pattern(r"(?:run|execute|trigger|invoke|apply)\b|`[^`]*`\W*$")
_LOOKS = _pattern(r"""
    (?:run|execute|verify|confirm|review|audit|inspect|read|research|investigate|identify|analy[sz]e|measure|benchmark
    |profile|check|validate|test|smoke[- ]?test|sanity[- ]check|double[- ]check|spot[- ]check|walk|exercise|grep|lint
    |typecheck|re-?check|re-?confirm|reproduce|cross-(?:reference|check)|evaluate|determine|ran|verified|validated
    |verificar|comprobar|correr|ejecutar|executar|probar|revisar|confirmar|dry[- ]run|commit
    |checkpoint|final (?:check|review|valid|verif|test|pass|qa)\w*)(?![\w-])
    |(?:ensure|make sure) (?:that |all |no |there |[^;]{0,60}\b(?:pass|passes|succeeds?|green|clean|still|works?)\b)
    |(?:perform|conduct|do) [^;]{0,50}\b(?:review|audit|check|test|testing|validation|verification)\b
    |build (?:and\b|&|succeeds|passes|the (?:project|solution|app)\b)|fix any\b
    |(?:apply|make) [\w ]{0,20}fixes\b.* if\b
    |(?:all |full |existing |the )+(?:\w+ )?(?:tests?|suite)\b[^;]{0,30}\b(?:pass|green)
    |`(?:cd|npm|npx|pnpm|yarn|bun|make|go|cargo|dotnet|pytest|uv|ruff|mvn|gradle|\./gradlew|openspec|tsc|nx) [^`]*`
    |build/typecheck|install [^;`]{0,30}\band (?:verify|confirm)\b|[^;`]{0,100}\bstill (?:works?|pass(?:es)?)\W*$
    |no (?:\w+ ){0,2}(?:errors|warnings|regressions|vulnerabilities)\b|apply [^;]{0,60}\band verify\b
    |[执執]行 ?`|确认|验证|运行|確認|検証|[^;]{0,30}[\uff0c,] ?验证|[^;]{0,40}(?:確認|動作検証)$
""")
_NAMES_A_CHECK = _pattern(r"""
    (?:[\w-]+ )?(?:responsiveness|accessibility|security|code|sanity|smoke|regression|compatibility|performance|live
    |end-to-end|e2e|quickstart) (?:check|review|audit|verification|validation)(?: \(| on | of | and clean|:|\W*$)
""")
_STATES_A_RESULT = _pattern(r"(?:[\w-]+ ){1,5}(?:works?|compiles?|correctly|as expected)(?: end-to-end)?\W*$")
_IN_A_FUNCTION = regex(r"\bin `?[a-z]+(?:[A-Z][a-z]+)+\b")
_ONLY_IF_NEEDED = _pattern(r"(?:update|adjust|add|fix)\b[^;]{0,100}\bif (?:needed|necessary|required|any)\b")
_VALIDATES_INPUT = _pattern(r"validate [^;]{0,40}\b(?:inputs?|param\w*|arguments?|fields|payloads?)\b")
_MAY_MEAN_CODE = _pattern(
    r"(?:verify|validate|check|confirm|run|execute|read|test|audit|profile|commit|measure|evaluate|determine)\b"
)
_ASKS_A_QUESTION = _pattern(
    r"\b(?:that|whether|if|is|are|still|pass|passes|works?|exists?|no|all|has|have|tests)\b(?!/)"
)
_PLACE_OF_CODE = _pattern(r"\bin `?([\w./-]+\.\w+)")
_WRITES_A_TEST = _pattern(r"test(?: that\b|:| `(?!-))")
_EDITS_A_DOCUMENT = _pattern(r"(?:update|edit|amend|revise|rewrite|finalize) (?:the |[^;`]{0,80} in )?`?([\w./-]+\.md)")
_TEST_COMMAND = _pattern(r"`(?:cd \S+ && )?(?:\w+ ){0,2}(?:pytest|test|jest|vitest)(?: run| -\w+| \./\.\.\.)*`")
_WORDS_ABOUT_TESTS = """
    run rerun re execute ensure verify confirm check make sure that all the full entire whole existing complete unit
    test tests suite suites pass passes passing green still and to no regressions regression fix any failures failing
    are is they it ask user if questions arise final checkpoint locally project new with zero
"""
_SIGNS_OF_A_GSD_CHECKPOINT = ("<resume-signal>", "<how-to-verify>", "<decision>")


def kind_of(task: Task, feature: Feature) -> TaskKind:
    """Returns what the task asks for. `[agent]`, `[manual]` and a task's `agent` field overrule its other words."""
    text = " ".join(task.description[:_READ_CHARACTERS].replace("**", "").split())
    words = _bare(text)
    only_looks = _only_looks(text, words)
    if not _TAG_FOR_AGENT.search(text):
        if _is_for_a_person(task, text, words) or _rewrites_the_spec(task, words, feature):
            return TaskKind.PERSON
        if _acts_on_the_world(words):
            return TaskKind.OUTSIDE
        if only_looks and any(_acts_on_the_world(_bare(step)) for step in _steps_of(task)):
            return TaskKind.OUTSIDE
    if _asks_only_for_tests(words) and all(map(_asks_only_for_tests, _steps_of(task))):
        return TaskKind.TESTS
    return TaskKind.CHECK if only_looks else TaskKind.CHANGE


def waits_for(task: Task, feature: Feature, unfinished: Collection[str]) -> list[str]:
    """Returns those of the unfinished tasks that this one declares it needs. An implied order is no need."""
    if feature.layout is Layout.GSD:  # Its reader chains every task to the one before.
        return []
    if not unfinished or not (task.depends_on or task.parent):
        return []
    by_id = {other.id: other for other in feature.tasks}
    needed = {task_id for level in _with_parents(task, by_id) for task_id in level.depends_on}
    awaited = []
    for task_id in unfinished:
        if any(level.id in needed for level in _with_parents(by_id[task_id], by_id)):
            awaited.append(task_id)
    return awaited


def _bare(text: str) -> str:
    """Returns the words from the first verb on. Each sentence ends in a semicolon, which no file name holds."""
    return _SENTENCE_END.sub("; ", _LEAD_IN.sub("", _OPENING.sub("", text)))


def _only_looks(text: str, words: str) -> bool:
    """Whether the task may well be done without a change to any file."""
    if _LOOKS.match(words) and not _describes_code(words):
        return True
    if _WRITES.match(words):
        return bool(_ONLY_IF_NEEDED.match(words))
    if _CHECKPOINT.match(text) or _STATES_A_RESULT.match(words):
        return True
    return bool(_NAMES_A_CHECK.match(words)) and not _names_code(words)


def _with_parents(task: Task, by_id: dict[str, Task]) -> list[Task]:
    levels = [task]
    while levels[-1].parent in by_id:
        levels.append(by_id[str(levels[-1].parent)])
    return levels


def _is_for_a_person(task: Task, text: str, words: str) -> bool:
    if re.fullmatch(_PEOPLE, (task.agent or "").lower()) or _TAG_FOR_PEOPLE.search(text):
        return True
    if any(sign in task.details for sign in _SIGNS_OF_A_GSD_CHECKPOINT):
        return True
    return bool(_BY_A_PERSON.match(words)) and not _names_code(words)


def _rewrites_the_spec(task: Task, words: str, feature: Feature) -> bool:
    """Whether the task edits an approved document, which no implementer may."""
    target = _EDITS_A_DOCUMENT.match(words)
    if not target:
        return False
    name = target[1].rpartition(f"{feature.path.rpartition('/')[2]}/")[2]
    convention = convention_of(feature)
    is_approved = convention.role_of(name) is not None or convention.is_task_file(name)
    return is_approved and f"{feature.path}/{name}" in feature.blobs and len(task.files) <= 1


def _acts_on_the_world(words: str) -> bool:
    """A task that starts by writing code describes that code in its later clauses, so only "then" adds an action."""
    if _names_code(words) and not _RUNS.match(words):
        return False
    clauses = [_LEAD_IN.sub("", clause) for clause in _CLAUSE_END.split(words)]
    if _WRITES.match(words):
        clauses = [clauses[0], *re.findall(r"(?i)\b(?:then|and) ((?:deploy|publish|run|apply) (?:it|them)\b.*)", words)]
    elif _RUNS.match(words) and _COMMAND_ON_THE_WORLD.search(words):
        return True
    else:
        clauses.append(words)
    return any(_ON_THE_WORLD.match(clause) for clause in clauses)


def _steps_of(task: Task) -> Sequence[str]:
    lines = (line.strip(" \t-*_") for line in task.details[:_READ_CHARACTERS].splitlines())
    return [line for line in lines if line and not line.lower().startswith("requirements")]


def _asks_only_for_tests(words: str) -> bool:
    said = set(re.findall(r"\w+", _TEST_COMMAND.sub("tests", words).lower()))
    asks = not said.isdisjoint(("run", "rerun", "execute", "pass", "passes", "passing", "green"))
    return asks and not said.isdisjoint(("test", "tests", "suite")) and said <= set(_WORDS_ABOUT_TESTS.split())


def _names_code(words: str) -> bool:
    """Whether the task says in which source file its work goes."""
    return any(language_of(path) or path.endswith(_OTHER_CODE) for path in _PLACE_OF_CODE.findall(words))


def _describes_code(words: str) -> bool:
    """Whether a verb of checking says what new code does, as in "Verify the signature in `hooks.py`"."""
    if _WRITES_A_TEST.match(words) or (words.lower().startswith("test ") and _names_code(words)):
        return True
    if words.lower().startswith(("read ", "check if ")) and _IN_A_FUNCTION.search(words):
        return True
    if _ASKS_A_QUESTION.search(words):
        return False
    return bool(_VALIDATES_INPUT.match(words)) or (bool(_MAY_MEAN_CODE.match(words)) and _names_code(words))
