"""The files that steer CI, the build, the tests or a deployment, known by their paths."""

import re
from dataclasses import dataclass
from functools import cached_property

# The patterns below write `<name>` and the like for these pieces.
_PIECES = {
    "<name>": r"[^/]+",
    "<any>": r"[^/]*",
    "<below>": r"(?:.*/)?[^/]+",
    "<yaml>": r"ya?ml",
    "<js>": r"[cm]?[jt]s",
    "<data>": r"(?:ya?ml|json[c5]?|toml|ini|cfg|conf|config|properties|env|xml|hcl)",
    "<script>": r"(?:sh|bash|zsh|ps1|bat|cmd)",
    "<live>": r"(?:prod|production|prd|staging|live)",
    # `Dockerfile.prod` is a Dockerfile, and `dockerfile.go` is a program that reads one.
    "<variant>": r"(?:[._-](?![^/]*\b(?:py|go|[jt]sx?|java|cs|rb|rs|c|h|html|svg|png)$)[^/]+)?",
}


@dataclass(frozen=True)
class SteeringKind:
    reason: str
    """Completes a sentence that starts with the file's path."""
    pattern: str
    """A verbose regular expression for the end of a path, from the start of any of its parts, in any case."""
    steers_tests: bool = False

    @cached_property
    def regex(self) -> re.Pattern[str]:
        pattern = re.sub(r"<\w+>", lambda piece: _PIECES[piece[0]], self.pattern)
        return re.compile(rf"(?:^|/)(?:{pattern})$", re.VERBOSE | re.IGNORECASE | re.DOTALL)


STEERING_KINDS = (
    SteeringKind(
        "steers CI",
        r"""
        ^\.(?:github|gitea|forgejo)/(?:workflows|actions|scripts)/.+ | action\.<yaml>
        | \.(?:ci|circleci|buildkite|teamcity|semaphore|woodpecker|tekton|harness|jenkins|gitlab|prow|dagger)/.+
        | \.(?:azure-?pipelines|azuredevops|pipelines|evergreen|kokoro|builds|travis|cirrus|yamato)/.+
        | ^(?:(?:scripts|tools|build|eng)/)?(?:ci|cicd|ci[-_]cd|ci[-_]scripts)/.+ | ^eng/(?:pipelines|common)/.+
        | <any>\.gitlab-ci\.<yaml> | Jenkinsfile<variant> | <name>\.jenkinsfile
        | \.(?:travis|drone|cirrus|woodpecker|zuul|taskcluster|vsts-ci|gitlab-ci)\.(?:<yaml>|star|jsonnet)
        | \.?(?:appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec|codemagic|bitrise|codefresh)
          <any>\.(?:<yaml>|json)
        | (?:ci|pipelines?)\.(?:<yaml>|<script>)
        """,
        steers_tests=True,
    ),
    SteeringKind(
        "steers the tests",
        r"""
        conftest\.py | \.?pytest\.(?:ini|toml) | tox\.(?:ini|toml) | noxfile\.py | \.coveragerc | \.?nose2?\.cfg
        | (?:site|user)customize\.py | <name>\.pth | ^(?:pytest|unittest)\.py
        | (?:jest|vitest|playwright|cypress|karma|wdio|ava|protractor|nightwatch|stryker|web-test-runner)
          (?:[.-][\w-]+)*\.(?:conf|config|setup|workspace|projects|preset)(?:\.[\w-]+)?\.(?:<js>x?|json)
        | (?:jest[\w-]*|cypress|jasmine)\.json | (?:setup[-_]?tests|tests?[-_.]setup|global[-_]?setup)\.<js>x?
        | \.(?:mocharc|nycrc|c8rc|taprc|borp)(?:\.\w+)? | mocha\.opts | bunfig\.toml | \.?codecov\.<yaml>
        | <any>\.(?:runsettings|testsettings|xctestplan) | (?:xunit\.runner|testconfig)\.json
        | junit-platform\.properties | testng<any>\.xml | phpunit<any>\.xml(?:\.dist)? | nextest\.toml
        | \.rspec | (?:spec|rails)_helper\.rb | (?:<any>[-_]|run)?(?:py)?tests?(?:[-_][\w-]+)?\.<script>
        | run[-_]?tests?\.(?:py|<js>) | ^(?:scripts?|bin)/(?:tests?|check|coverage|cibuild)(?:\.\w+)?
        """,
        steers_tests=True,
    ),
    SteeringKind(
        "steers the build",
        r"""
        (?:GNU)?makefile<variant> | <name>\.(?:mk|mak|make|cmake|bzl|bazel|just|ninja|gyp|gypi|gn|gni|cake|rake)
        | \.?justfile | Taskfile<any>\.<yaml> | (?:Rake|Earth|Tilt|Fast|Snake|Pod)file | magefiles?(?:/<name>)?\.go
        | CMakeLists\.txt | CMakePresets\.json | meson\.build | meson_options\.txt | configure(?:\.ac|\.in)?
        | (?-i:BUILD|WORKSPACE|BUCK|SConstruct|SConscript) | \.bazel(?:rc|version) | pants\.toml
        | <name>\.(?:gradle|gradle\.kts|sbt|props|targets|sln|slnx|slnf|proj|(?:cs|fs|vb|vcx)proj|pbxproj|xcconfig)
        | (?:gradle|mvn)w(?:\.bat|\.cmd)? | gradle\.properties | gradle/wrapper/.+ | \.mvn/.+ | buildSrc/.+
        | (?:pom|build)\.xml | build\.(?:rs|zig|<script>) | \.cargo/config(?:\.toml)?
        | package\.json | pyproject\.toml | setup\.cfg | hatch\.toml | ^(?:setup|tasks|dodo|fabfile)\.py
        | (?:gulpfile|gruntfile)(?:\.babel)?\.<js> | (?:turbo|nx|lerna|rush|angular|nest-cli|project)\.json
        | (?:vite|babel)(?:\.[\w-]+)*\.config\.(?:<js>|json) | \.(?:babelrc|swcrc)(?:\.\w+)?
        | [tj]sconfig<any>\.json | \.?mise\.toml
        """,
        steers_tests=True,
    ),
    SteeringKind(
        "steers the build",
        r"""
        (?:webpack|rollup|rolldown|rspack|rsbuild|esbuild|tsup|tsdown|next|nuxt|svelte|astro|remix|vue|metro|craco
          |postcss|forge|electron-builder)(?:\.[\w-]+)*\.conf(?:ig)?(?:\.[\w-]+)?\.(?:<js>|json)
        | webpack\.\w+\.<js> | ^(?:scripts?/)?build\.(?:config\.)?(?:<js>|py) | ^scripts?/build
        | (?:<any>[-_])?build<any>\.<script>
        | MANIFEST\.in | hatch_build\.py | <name>\.nix | rust-toolchain(?:\.toml)? | \.browserslistrc
        | \.(?:nvmrc|sdkmanrc|prototools|tool-versions|rtx\.toml) | runtime\.txt | \.pnpmfile\.<js>
        | \.(?:node|bun|python|ruby|go|java|swift|xcode|terraform)-version
        | \.?Brewfile<variant> | (?:Apt|Mint|Cart|Berks|Gym)file | apt\.txt | devbox\.json | pixi\.toml
        | \.?aqua\.<yaml> | ^patches/<name>\.patch | \.yarn/(?:patches|plugins|releases)/.+ | \.vscode/tasks\.json
        """,
    ),
    SteeringKind(
        "sets what a checker reports",
        r"""
        \.(?:eslintrc|stylelintrc|oxlintrc|golangci|rubocop|semgrep|gitleaks|swiftlint|hadolint)(?:\.\w+)?
        | (?:eslint|stylelint)\.config\.<js> | \.(?:eslint|semgrep|trivy|gitleaks)ignore | biome\.jsonc?
        | \.?(?:ruff\.toml|mypy\.ini|pylintrc|flake8|bandit) | pyrightconfig\.json | \.snyk | sonar-project\.properties
        | (?:checkstyle|spotbugs|pmd)<any>\.xml | <any>\.(?:ruleset|globalconfig) | phpstan<any>\.neon(?:\.dist)?
        """,
    ),
    SteeringKind(
        "is a git hook or attribute file",
        r"""
        \.gitattributes | \.lfsconfig | \.(?:husky|githooks|git-hooks|hooks|lefthook)/.+ | git[-_]?hooks/.+
        | \.pre-commit-(?:config|hooks)\.<yaml> | \.?lefthook<any>\.(?:<yaml>|toml|json) | \.overcommit\.<yaml>
        | \.(?:huskyrc|lintstagedrc|simple-git-hooks)(?:\.\w+)? | lint-staged\.config\.<js>
        | (?:pre-commit|pre-push|commit-msg|post-checkout|post-merge)(?:\.<script>)?
        """,
    ),
    SteeringKind(
        "builds or runs a container",
        r"""
        (?:Docker|Container)file<variant> | <name>\.(?:docker|container)file | <any>\.dockerignore
        | (?:docker-)?compose<any>\.<yaml> | docker-bake\.(?:hcl|json) | <any>entrypoint<any>\.<script>
        | \.devcontainer(?:\.json|/.+) | ^\.?docker/.+ | docker/<below>\.(?:<data>|<script>)
        """,
    ),
    SteeringKind(
        "is infrastructure code",
        r"""
        <name>\.(?:tf|tfvars|tofu)(?:\.json)? | <name>\.(?:hcl|tftpl|bicep|bicepparam|nomad|sls|rego)
        | (?:Pulumi|serverless|cloud-init|cloud-config|playbook)<any>\.<yaml> | serverless\.<js> | sst\.config\.<js>
        | cdk(?:tf|\.context)?\.json | samconfig\.toml | ^template\.<yaml> | <name>\.(?:cfn|cf)\.(?:<yaml>|json)
        | azuredeploy<any>\.json | Vagrantfile | ansible\.cfg | roles/<name>/(?:tasks|handlers|vars|defaults)/.+
        | ^\.?(?:infra|iac|terraform|pulumi|cdk|ansible|puppet|ops|devops|provisioning)/.+
        | (?:infra|infrastructure|terraform|cloudformation|ansible[\w-]*|playbooks|group_vars|host_vars)
          /<below>\.(?:<yaml>|json|<script>|j2|tpl)
        | (?:nginx|httpd|haproxy|traefik|envoy|supervisord?|uwsgi|gunicorn)<any>\.(?:<data>|conf\.\w+)
        | nginx/<below>\.(?:conf|template) | Caddyfile | \.htaccess | <name>\.(?:service|timer) | crontab
        """,
    ),
    SteeringKind(
        "is a cluster manifest",
        r"""
        \.?(?:k8s|k3s|kube|kubernetes|helm|helm-?charts?|charts?|kustomize|manifests|overlays|clusters|argocd|flux
          |gitops|openshift|istio|crds?)/<below>\.(?:<yaml>|tpl|gotmpl|jsonnet|libsonnet)
        | (?:Chart|kustomization|skaffold|(?:helmfile|values)(?:[.-]<name>)?)\.<yaml>
        | (?:<any>[._-])?(?:k8s|deployment|statefulset|daemonset|cronjob|ingress|configmap|service|serviceaccount
          |namespace|networkpolicy|clusterrole|(?:cluster)?rolebinding|hpa|pvc|pod)s?\.<yaml>
        """,
    ),
    SteeringKind(
        "steers a deployment or a release",
        r"""
        ^\.?(?:deploy|deployments?|debian)/.+ | \.(?:ebextensions|platform|do)/.+
        | (?:deploy|deployments?)/<below>\.(?:<data>|<script>) | config/deploy(?:\.rb|/.+)
        | (?:<any>[._-])?(?:deploy|release|publish)(?:[._-]<any>)?\.(?:<script>|<yaml>)
        | ^(?:scripts?|bin|tools)/(?:deploy|release|publish)<any>
        | Procfile<variant> | (?:fly|netlify|wrangler|railway|nixpacks)(?:\.[\w-]+)?\.(?:toml|jsonc?)
        | (?:vercel|firebase|staticwebapp\.config|Dockerrun\.aws|eas|<any>task-?def(?:inition)?)\.json
        | ^(?:app|render|heroku|amplify|appspec|apprunner|azure|cron|dispatch)\.(?:<yaml>|json)
        | (?:firestore|storage)\.rules | ecosystem\.config\.<js> | <name>\.pubxml | CNAME | _redirects | _headers
        | \.?(?:goreleaser|releaserc|release-it|readthedocs|mergify|kodiak|renovaterc)(?:\.<data>|\.<js>)?
        | release\.config\.<js> | release-please-config\.json | renovate\.json5?
        """,
    ),
    SteeringKind(
        "holds production settings",
        r"""
        (?:<any>[._-])?<live>(?:[._-]<any>)?\.<data> | <live>/<below>\.<data>
        | (?:settings|config|configs|conf|environments?|envs?)/(?:<any>[._-])?<live>(?:[._-]<any>)?\.\w+
        | (?:settings|config|environment|env)[._-]<live>\.\w+ | <live>[._-](?:settings|config)\.\w+
        | \.env(?:rc|\.(?!example|sample|template|dist|test|dev|local)<name>)?
        | appsettings\.json | (?:web|app)(?:\.release)?\.config | (?:application|bootstrap)\.(?:<yaml>|properties)
        | ^(?:(?!(?:views|lib|routes|routers|api|models|forms|schemas|ui|pages)/)<name>/){0,2}
          (?:settings\.py|settings/(?:base|common)\.py)
        | ^(?:config|conf|etc)/(?:<name>\.(?:<yaml>|json|toml|ini|conf)|application\.rb)
        """,
    ),
    SteeringKind(
        "is a schema",
        r"""
        <name>\.(?:prisma|proto|avsc|avdl|thrift|graphqls|fbs|capnp|dbml|ddl|xsd|wsdl|smithy)
        | (?:<any>[._-])?(?:schemas?|structure|ddl|tables|init)(?:[._-]<any>)?\.sql
        | (?:db|database|sql|schemas?|ddl)/<below>\.sql | (?:db|database|drizzle)/schema(?:\.rb|\.<js>|/.+)
        | (?:<any>[._-])?schema\.(?:graphql|gql|json|<yaml>) | schemas?/<below>\.(?:graphql|gql|json|<yaml>)
        | (?:openapi|swagger|asyncapi)<any>\.(?:<yaml>|json)
        """,
    ),
)


def steering_kinds(path: str) -> list[SteeringKind]:
    """Returns every kind that fits the path, in the order of `STEERING_KINDS`."""
    return [kind for kind in STEERING_KINDS if kind.regex.search(path)]
