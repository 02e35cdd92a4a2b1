import string
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config.rules import configured
from bot.config.settings import RuleSettings, Settings
from bot.formats.secrets.masking import masked, masked_json
from bot.formats.secrets.providers import SHORT_LIVED, TOKENS
from bot.validators.secrets import check
from bot.validators.source import SourceFile
from tests.credentials import ALPHANUMERIC, BASE64, HEX, drawn, github_token, private_key, with_checksum

VALUE, PASSWORD, DIGITS = drawn(32), drawn(14), drawn(12, string.digits)
UPPER = string.ascii_uppercase + string.digits

SAMPLES = {
    "An AWS access key": "AKIA" + drawn(16, UPPER),
    "A GitHub token": f"github_pat_{drawn(22)}_{drawn(59)}",
    "A GitLab token": "glpat-" + drawn(20),
    "A Slack token": f"xoxb-{DIGITS}-{DIGITS}-{drawn(24)}",
    "A Slack webhook": f"hooks.slack.com/services/T{drawn(8, UPPER)}/B{drawn(8, UPPER)}/{drawn(24)}",
    "A Discord webhook": f"discord.com/api/webhooks/{DIGITS}/{drawn(68)}",
    "A Telegram bot token": f"{DIGITS[:10]}:AA{drawn(33)}",
    "A Stripe key": "sk_live_" + drawn(24),
    "A webhook signing secret": "whsec_" + drawn(32),
    "A Square token": "sq0atp-" + drawn(22),
    "A Shopify token": "shpat_" + drawn(32, HEX),
    "A Google API key": "AIza" + drawn(35),
    "A Google OAuth credential": "GOCSPX-" + drawn(28),
    "An Azure key": f"AccountKey={drawn(86, BASE64)}==",
    "An Azure client secret": f"{drawn(3)}8Q~{drawn(34)}",
    "An Anthropic key": f"sk-ant-api03-{drawn(93)}AA",
    "An OpenAI key": "sk-proj-" + drawn(120),
    "A Hugging Face token": "hf_" + drawn(34),
    "A Groq key": "gsk_" + drawn(52),
    "An npm token": "npm_" + with_checksum(drawn(30)),
    "A PyPI token": "pypi-AgE" + drawn(150),
    "A NuGet key": "oy2" + drawn(43).lower(),
    "A RubyGems key": "rubygems_" + drawn(48, HEX),
    "A Docker token": "dckr_pat_" + drawn(27),
    "A SendGrid key": f"SG.{drawn(22)}.{drawn(43)}",
    "A Mailchimp key": drawn(32, HEX) + "-us14",
    "A Twilio key": "SK" + drawn(32, HEX),
    "A DigitalOcean token": "dop_v1_" + drawn(64, HEX),
    "A Vault token": "hvs." + drawn(90),
    "A Terraform Cloud token": f"{drawn(14)}.atlasv1.{drawn(67)}",
    "A Databricks token": "dapi" + drawn(32, HEX),
    "A Doppler token": "dp.pt." + drawn(43),
    "An Atlassian token": "ATATT3" + drawn(186),
    "A Linear key": "lin_api_" + drawn(40),
    "A Notion token": "ntn_" + drawn(46),
    "A Postman key": f"PMAK-{drawn(24, HEX)}-{drawn(34, HEX)}",
    "A Grafana token": f"glsa_{drawn(32)}_{drawn(8, HEX)}",
    "A Sentry token": "sntryu_" + drawn(64, HEX),
    "A Supabase key": "sbp_" + drawn(40, HEX),
    "An age key": "AGE-SECRET-KEY-1" + drawn(58, UPPER),
    "A Stripe test key": "sk_test_" + drawn(24),
    "A signed JSON Web Token": f"eyJ{drawn(30)}.eyJ{drawn(60)}.{drawn(43)}",
}


def findings(text, path="src/app.py"):
    return list(check(SourceFile(path, text.encode()), Settings()))


def severities(text, path="src/app.py"):
    return [finding.severity for finding in findings(text, path)]


@pytest.mark.parametrize("kind", TOKENS | SHORT_LIVED)
def test_a_providers_token_is_named_and_never_shown(kind):
    [finding] = findings(f'one\ntwo\nconnect("{SAMPLES[kind]}")\n')
    assert (finding.line, finding.severity, finding.message) == (3, "error", f"{kind} is committed.")
    assert SAMPLES[kind][-12:] not in repr(finding)
    assert masked(f"failed with {SAMPLES[kind]} today") == "failed with [redacted] today"


@pytest.mark.parametrize(
    "text",
    [
        f'API_KEY = "{VALUE}"',
        f"export const clientSecret: string = '{VALUE}';",
        f'secretKey := []byte("{VALUE}")',
        f'var token string = "{VALUE}"',
        f'public string ApiKey {{ get; set; }} = "{VALUE}";',
        f'SECRET_KEY = (\n    "{VALUE}"\n)',
        f'key = os.environ.get("SECRET_KEY", "{VALUE}")',
        f'key = os.getenv("API_TOKEN") or "{VALUE}"',
        f"const key = process.env.API_KEY ?? '{VALUE}'",
        f'app.config["SECRET_KEY"] = "{drawn(64, HEX)}"',
        f'source.setPassword("{PASSWORD}");',
        f'#define API_KEY "{VALUE}"',
        f'{{"password": "{drawn(18, ALPHANUMERIC + "!@#%^*")}"}}',
        f'"{{\\"token\\": \\"{VALUE}\\"}}"',
        f"aws_secret_access_key = {drawn(40, BASE64)}",
        f"DB_PASSWORD={PASSWORD}\r\n",
        f"password: {b64encode(PASSWORD.encode()).decode()}",
        f"api_key: {b64encode(b'key-' + VALUE.encode()).decode()}",
        f"postgres://app:{PASSWORD}%2F@db.acme.io/app",
        f"auth:\n  token: {VALUE}  # live",
        f"token:\u00a0{VALUE}",
        f"- name: API_TOKEN\n  value: {VALUE}",
        f'<add key="Jwt:Key" value="{VALUE}" />',
        f"<password>{PASSWORD}</password>",
        f"curl -H 'Authorization: Bearer {VALUE}' host",
        f"https://api.acme.io/v1?api_key={VALUE}&page=2",
        f"postgresql://app:{PASSWORD}@db.acme.io:5432/app",
        f"redis://:{PASSWORD}@cache",
        f"mongodb+srv://app:{PASSWORD}@db.example.com/app",
        "mysql://app:{}@db.acme.io/app".format("Summer2024!"),
        f"Server=tcp:acme.database.windows.net,1433;User ID=app;Password={PASSWORD};Encrypt=True",
        f'"Server=db.acme.io;" +\n"Password={PASSWORD};"',
        f"host=db.acme.io user=app password={PASSWORD} dbname=app",
        f"jdbc:mysql://db.acme.io/app?user=app&password={PASSWORD}",
        f'"first\\n{github_token()}"',
        private_key(),
        private_key("OPENSSH ", line_end="\r\n"),
        private_key("", lines=1),
        '{"private_key": "' + private_key("", line_end="\\n") + '"}',
        '"' + private_key("EC ", lines=3, line_end='\\n" +\n    "') + '"',
    ],
    ids=lambda text: masked(text)[:60],
)
def test_a_credential_is_one_error_and_is_masked(text):
    assert severities(text) == ["error"]
    assert "[redacted]" in masked(text)
    assert findings(masked(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
        "sk-ant-api03-" + "ab" * 30,
        "xoxb-000000000000-your-bot-token-goes-here",
        'password = "correct-horse-battery-staple"',
        'API_KEY = "<your api key 2024 here>"',
        'API_KEY = "YOUR_API_KEY_GOES_HERE_123"',
        'api_key = "test-api-key-1234567890"',
        'token = "${GITHUB_TOKEN_2024}"',
        "token: ${{ secrets.DEPLOY_TOKEN_V2 }}",
        'TOKEN = "X-Amz-Security-Token-V4"',
        'password = "auth.errors.invalidPassword2fa"',
        "token = settings.OAUTH2_ACCESS_TOKEN",
        "self.token = base64UrlEncodedJwtToken\n",
        'secret = "/run/secrets/db_pw_2x9"',
        'private_key = "certs/k8s-x509-v2.pem"',
        "'ui/password': 'text/shared/01/06130500.html#bm_id3148561'",
        f'"remote-password": "github:acme/remote-password#{drawn(40, HEX)}"',
        f'password="{{SHA-256}}{drawn(54, BASE64)}=="',
        'token = "2024-01-15T10:30:00.000Z"',
        'log("Bad token:",r)}n.value=!1}),(r,s)=>(f3(),Ee("div")',
        'log("token:"+x9Kq.z7Wv2bQf.k4J+"!")',
        f"MASTER_KEY: {b64encode(b'EncodedMasterKeyOf32Characters00').decode()}",
        "postgres://user:p%40ssw0rd%21@db.acme.io/app",
        r'token = "[A-Za-z0-9_]{36}x9"',
        f'password = "$2b$12${drawn(53)}"',
        f'password_hash = "{drawn(64, HEX)}"',
        f'"integrity": "sha512-{drawn(86, BASE64)}=="',
        f'commit = "{drawn(40, HEX)}"',
        f"PublicKeyToken={drawn(16, HEX)}",
        f'nextPageToken = "{VALUE}"',
        f'STRIPE_API_KEY = "pk_live_{VALUE}"',
        f'cache_key = "{VALUE}"',
        f'{{"key": "{VALUE}"}}',
        "postgres://user:password@db.acme.io/app",
        "postgres://postgres:postgres@localhost/app",
        "postgres://app:${DB_PASSWORD}@db.acme.io/app",
        'f"postgres://{user}:{password}@{host}/app"',
        '"postgres://%s:%s@%s/app"',
        "Server=db.acme.io;User Id=app;Password=$(DbPassword);",
        "Server=db.acme.io;User Id=app;Password=YourStrong!Passw0rd;",
        'connect(host=config.host, password=os.environ["DB_PASSWORD"])',
        "connect(\n    host=config.host,\n    password=config.secret1\n)",
        'pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")',
        "-----BEGIN RSA PRIVATE KEY-----\nMIIEpAIBAAKCAQEA...\n-----END RSA PRIVATE KEY-----",
        private_key().replace("PRIVATE", "PUBLIC"),
    ],
    ids=lambda text: text[:40],
)
def test_placeholders_hashes_and_code_are_no_secrets(text):
    assert findings(text) == []
    assert masked(text) == text


@pytest.mark.parametrize("alphabet, length", [(ALPHANUMERIC, 20), (HEX, 32), (BASE64, 40), (UPPER, 24)])
def test_random_values_are_very_rarely_taken_for_words(alphabet, length):
    text = "\n".join(f'token = "{drawn(length, alphabet, seed)}"' for seed in range(1000))
    assert len(findings(text)) >= 985


def test_no_random_token_is_taken_for_a_placeholder():
    assert len(findings("\n".join(map(github_token, range(1000))))) == 1000


@pytest.mark.parametrize("path", ["tests/test_app.py", "README.md", ".env.example"])
def test_where_values_are_usually_made_up_only_a_guess_is_softened(path):
    assert severities(github_token(), path) == ["error"]
    assert severities(f"postgres://app:{PASSWORD}@db.acme.io/app", path) == ["error"]
    assert severities(f'token = "{VALUE}"', path) == ["warning"]


def test_a_java_package_named_example_is_no_example():
    assert severities(f'token = "{VALUE}"', "src/main/java/com/example/App.java") == ["error"]


def test_a_key_file_counts_by_where_it_lies():
    assert severities(private_key(), "tests/certs/server.key") == []
    assert severities(github_token(), "tests/certs/server.key") == ["error"]
    assert severities(private_key(), "local_data/dkim.key") == ["warning"]
    assert severities(private_key(), "deploy/server.key") == ["error"]


def test_what_may_well_be_public_is_a_warning():
    assert severities(f'{{ apiKey: "{SAMPLES["A Google API key"]}", authDomain: "a.firebaseapp.com" }}') == ["warning"]
    assert severities(f"https://a.io/b?X-Amz-Credential={SAMPLES['An AWS access key']}%2F2024") == ["warning"]
    assert severities(f'MAPBOX_KEY = "{VALUE}"') == ["warning"]


def test_a_guess_in_a_large_data_file_is_a_warning_unless_the_file_holds_settings():
    text = f'{{"notes": "{"word " * 12_000}",\n"api_key": "{VALUE}"}}'
    assert severities(text, "export.json") == ["warning"]
    assert severities(text, "appsettings.json") == ["error"]
    assert severities(text + github_token(), "export.json") == ["warning", "error"]


def test_one_warning_covers_the_public_keys_of_a_file():
    options = "".join(f"apiKey: 'AIza{drawn(35, seed=seed)}',\n" for seed in range(3))
    assert severities(options, "lib/firebase_options.dart") == ["warning"]


def test_a_chosen_password_for_a_local_server_is_a_warning():
    assert severities("postgres://app:{}@db/app".format("Summer2024!")) == ["warning"]


def test_the_fingerprint_follows_the_value_alone():
    [one], [moved], [other] = (
        findings(f"a = '{github_token()}'"),
        findings(f'\n\nb="{github_token()}"', "other.js"),
        findings(f"a = '{github_token(1)}'"),
    )
    assert one.fingerprint == moved.fingerprint != other.fingerprint


@pytest.mark.parametrize("filler", ["a", "token=", "://a:", "-----BEGIN PRIVATE KEY-----", "password=a;", "eyJ", " "])
def test_a_secret_is_found_at_the_end_of_one_huge_line(filler):
    text = "\n" + filler * (200_000 // len(filler)) + f" \n{github_token()}"
    assert [finding.line for finding in findings(text)] == [3]


@given(
    st.lists(st.text(max_size=8) | st.sampled_from([*SAMPLES.values(), "token=", VALUE, "://a:", "@h.io", "\ud800"]))
)
def test_masking_twice_changes_nothing(parts):
    once = masked("".join(parts))
    assert masked(once) == once


@pytest.mark.parametrize(("query", "expected"), [("e=1700000000&", []), ("page=2&", ["error"])])
def test_the_token_of_a_link_that_expires_is_only_masked(query, expected):
    link = f"https://files.shop.io/a.png?{query}token={VALUE}\n"
    assert severities(link, "links.json") == expected
    assert VALUE not in masked(link)


def encoded(text):
    return b64encode(text.encode()).decode()


def kubernetes_secret(name, text, kind="Secret"):
    return f"apiVersion: v1\ndata:\n  {name}: {encoded(text)}\nkind: {kind}\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app.properties", f"db.password={PASSWORD[:7]}&({PASSWORD[7:]};x"),
        ("app.yml", f"db:\n  password: {PASSWORD[:7]}<,{PASSWORD[7:]}  # live\n"),
        (".npmrc", f"//npm.acme.io/:_auth={encoded('ci:' + PASSWORD)}"),
        (".npmrc", f"//npm.acme.io/:_password={encoded('Summer2024!')}"),
        (".yarnrc.yml", f'npmAuthIdent: "ci:{PASSWORD}"'),
        (".docker/config.json", f'{{"auths": {{"r.acme.io": {{"auth": "{encoded("ci:Summer2024!")}"}}}}}}'),
        (".netrc", f"machine pypi.acme.io\n  login ci\n  password {PASSWORD}\n"),
        ("push.sh", f"docker login -u ci -p {PASSWORD} r.acme.io"),
        ("push.sh", f"curl -u ci:{PASSWORD} https://r.acme.io"),
        ("k8s/tls.yml", kubernetes_secret("tls.key", private_key())),
        ("k8s/db.yml", kubernetes_secret("url", f"postgres://app:{PASSWORD}@db.acme.io/app")),
        ("k8s/ci.yml", kubernetes_secret("github", github_token())),
        ("k8s/pull.yml", kubernetes_secret(".dockerconfigjson", f'{{"auth":"{encoded("ci:" + PASSWORD)}"}}')),
        ("kubeconfig", f"client-key-data: {encoded(private_key())}"),
        ("vendor/lib/client.js", github_token()),
        (".github/workflows/ci.yml", f"DATABASE_URL: postgres://app:{PASSWORD}@db.acme.io/app"),
    ],
    ids=lambda text: masked(text)[:30],
)
def test_a_credential_in_settings_or_base64_is_one_error_and_is_masked(path, text):
    assert severities(text, path) == ["error"]
    assert findings(masked(text), path) == []


def test_unquoted_passwords_with_any_punctuation_are_found():
    alphabet = ALPHANUMERIC + string.punctuation
    text = "\n".join(f"password={drawn(20, alphabet, seed)}" for seed in range(1000))
    assert len(findings(text, "app.properties")) >= 850


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app/google-services.json", f'"current_key": "{SAMPLES["A Google API key"]}"'),
        ("third_party/server/dev.pem", private_key()),
        ("schemas.py", f'secret: str = Field(examples=["{SAMPLES["A webhook signing secret"]}"])'),
        ("src/validate.spec.ts", "ghp_" + drawn(36)),
        ("deploy/signing.pem", private_key("ENCRYPTED ")),
        ("src/db.py", f"redis://:{PASSWORD}@localhost"),
        (".github/workflows/ci.yml", f"POSTGRES_PASSWORD: {PASSWORD}"),
        ("docker-compose.yml", f"URL: postgres://app:{PASSWORD}@db/app"),
    ],
    ids=lambda text: masked(text)[:30],
)
def test_what_probably_opens_nothing_is_a_warning_that_says_why(path, text):
    [finding] = findings(text, path)
    assert finding.severity == "warning"
    assert not finding.message.endswith("is committed.")
    assert not finding.fix.startswith("Revoke")


@pytest.mark.parametrize(
    "path",
    ["db/seeds/tokens.ts", "demodesk/settings.py", "appsettings.Development.json", "configs/test.py", "page.html"],
)
def test_a_guess_in_seeds_and_demos_is_a_warning(path):
    assert severities(f'token = "{VALUE}"', path) == ["warning"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("k8s/db.yml", f"kind: SealedSecret\nspec:\n  encryptedData:\n    password: AgB{drawn(700, BASE64)}="),
        ("k8s/db.yml", kubernetes_secret("password", "change-me-please")),
        ("k8s/ca.yml", kubernetes_secret("ca.crt", private_key().replace("RSA PRIVATE KEY", "CERTIFICATE"))),
        (".env", f'API_KEY="encrypted:{drawn(120, BASE64)}"'),
        ("static/vendor/timeline.min.js", f'k="{SAMPLES["A Google API key"]}"'),
        ("data/users.json", f'{{"Id": 7, "Name": "ann", "LoginPwd": "{drawn(32, HEX)}"}}'),
        ("locales/en.json", f'"placeholderAppToken": "{VALUE}"'),
        ("dev/postman.json", f'"body": "{{\\"api_key\\": \\"{VALUE}\\"}}"'),
        ("users.conf", f"password = MD5:{drawn(32, HEX)}"),
        ("docusaurus.config.ts", f'algolia: {{ apiKey: "{VALUE}", indexName: "shop" }}'),
        (".yarn/releases/yarn-4.0.0.cjs", f'apiKey:"{drawn(32, HEX)}"'),
        (".github/workflows/ci.yml", "URL: postgres://app:{}@localhost/app".format("Summer2024!")),
        ("app.js", 'var e="Bad token ",q=(0,z.default)(w,4),K=q[0],f=q[1],j=q[2],n="N"===f;'),
        ("tests/test_login.py", f'form = {{"password1": "{PASSWORD}"}}'),
        ("config.go", "postgres://shop:{}@localhost/shop".format("pulse")),
        ("env.test.ts", "sk-ant-" + "modelkeysentinelthatmustnotleakintothelog"),
        ("en.json", "-----BEGIN PRIVATE KEY-----" + " signingIsDisabledWithoutAValidPrivateKeyForYourMailDomain" * 3),
        ("app.rb", "password = x9.b64(k2,v7)"),
        ("push.sh", 'docker login -u ci -p "$REGISTRY_PASSWORD"'),
    ],
    ids=lambda text: text[:30],
)
def test_ciphertext_libraries_and_throwaway_services_get_no_finding(path, text):
    assert findings(text, path) == []


def test_every_string_in_json_is_masked():
    token = github_token()
    assert masked_json({token: [1, (f"a {token}", None)]}) == {"[redacted]": [1, ["a [redacted]", None]]}


def web_token(claims):
    return f"eyJ{drawn(30)}.{encoded(claims).rstrip('=')}.{drawn(43)}"


OPENAI = SAMPLES["An OpenAI key"]
MOCKED = "from unittest import mock\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/test_sign.py", f'KEY = """{private_key()}"""'),
        ("tests/test_chat.py", f'{MOCKED}client = Client("{OPENAI}")'),
        ("plugins.json", f'"template": "user = ann\\napi_key = {VALUE}"'),
        ("payments.json", f'{{"IsSandbox": true, "SecretKey": "{VALUE}"}}'),
        ("docs/logging.md", f"The logger redacts `{OPENAI}`."),
        ("oauth.py", f'def token():\n    """Returns this:\n\n    api_key={VALUE}\n    """'),
        ("app.py", f'# token = "{VALUE}"'),
        ("page.html", f'token = "{VALUE}"'),
        ("export.ndjson", f'{{"secret": "{VALUE}"}}'),
        ("wiki.go", f'var Wiki = "{"word " * 100} api_key={VALUE} "'),
        ("db/fixtures.ts", f'password: "{PASSWORD}"'),
        ("config.py", f'DEFAULT_PASSWORD = "{PASSWORD}"'),
        ("app.yml", "password: {}".format("Zq7shop@2021x")),
        ("Users.cs", f'user.Password = "{drawn(32, HEX)}";'),
        ("src/tmdb.ts", f'const API_KEY = "{VALUE}"'),
        ("src/api.ts", web_token('{"iat":1500000000,"exp":1600000000}')),
        ("tests/cassettes/search.yaml", SAMPLES["A Google API key"]),
        ("k8s/localhost-tls.yml", private_key()),
        ("session.har", SAMPLES["A Google API key"]),
        ("sample_conf/ssl.key", private_key()),
        ("frontend/src/map.ts", f'const token = "{VALUE}"'),
        ("Help.cs", f'Show("Example: X-Api-Key={VALUE}");'),
        ("db.py", f'def connect():\n    """Run with DB_PASSWORD={PASSWORD}\n    """'),
        ("src/swagger/index.js", f"password: '{PASSWORD}'"),
        ("certs/shop_dev_key.pem", private_key()),
        ("app.env", "URL=mongodb://app:{}@192.168.1.7".format("Summer2024!")),
        ("tests/account.json", private_key()),
        ("deploy/signing.pem", private_key("ENCRYPTED ")),
        ("schemas.py", f'secret: str = Field(examples=["{OPENAI}"])'),
        ("client.ts", f"/**\n * connect({{ apiKey: '{VALUE}' }})\n */"),
    ],
    ids=lambda text: masked(text)[:30],
)
def test_what_is_probably_made_up_needs_a_person(path, text):
    assert [(finding.rule, finding.severity) for finding in findings(text, path)] == [
        ("security/possible-secret", "warning")
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Migrations/ShopModelSnapshot.cs", f'SecretKey = "{VALUE}"'),
        ("settings/ci.py", f'SECRET_KEY = "{VALUE}"'),
        (".ci/compose.ci.yaml", f"SHOP_COOKIE_SECRET: {VALUE}\nPOSTGRES_PASSWORD: {PASSWORD}"),
        ("tests/test_api.py", f'{MOCKED}reply = {{"access_token": "{VALUE}"}}'),
        ("tests/test_api.py", f'expected_token = "{VALUE}"'),
        ("tests/certs/test_key.pem", private_key()),
        ("tests/test_api.py", f'class TestApi:\n    ADMIN_PASSWORD = "{PASSWORD}"'),
        ("src/test/resources/application.yml", f"db:\n  password: {PASSWORD}"),
        ("app.ini", "postgres://app:{}@localhost/app".format("Summer2024!")),
        ("tests/pages/map.html", SAMPLES["A Google API key"]),
        ("docs/install.md", f"JWT_SECRET={VALUE}"),
        ("build.gradle", "implementation 'io.jsonwebtoken:jjwt-impl:0.12.6'"),
        ("locales/ach.json", '"Password": "crwdns20481:0crwdne20481:0"'),
        ("tests/certs/server.pem", private_key("ENCRYPTED ")),
        ("tests/test_api.py", f'def test_reset():\n    reset(token="{VALUE}")'),
        ("tests/pages/recipe.html", f'<script src="https://cdn.acme.io/a.js?apikey={VALUE}"></script>'),
        ("load.sh", f'wrk -H "Authorization: Bearer {VALUE}" http://localhost:8000/api'),
        ("Utility/SampleDataService.cs", f'const string TEST_API_KEY = "{VALUE}";'),
        ("settings/development.py", f"SECRET_KEY = 'django-insecure-{VALUE}'"),
        (".github/workflows/ci.yml", f"SECRET_KEY: {VALUE}"),
        ("Pay.java", f"//TOKEN={VALUE}&ACK=Success"),
        ("db.py", """dsn = f'SERVER={options["host"]};PWD={options["password"]}'"""),
        ("tests/test_redaction.py", f'API_KEY = "{VALUE}"'),
        ("docs/api.md", f"curl http://localhost:8000 -H 'X-API-Key: {VALUE}'"),
        ("docs/api.md", f'The reply is:\n\n    {{"refresh_token": "{VALUE}"}}'),
        ("docs/api.md", web_token('{"iat":1500000000,"exp":1600000000}')),
        ("oauth.go", f'/*\n{{\n  "access_token": "{VALUE}"\n}}\n*/'),
        ("docs/api.md", web_token('{"iat":1700000000,"exp":1700003600}')),
        ("src/supabase.ts", web_token('{"role":"anon"}')),
        ("src/app.py", 'token = "aB3cD4eF5gH6iJ7kL8mN9oP0"'),
        ("src/app.py", "redis://queue:{}@redis.example/2".format("queue-pass1")),
        ("README.md", f"https://qm.qq.com/cgi-bin/qm/qr?k=a&authKey={VALUE}&noverify=0"),
    ],
    ids=lambda text: masked(text)[:30],
)
def test_what_a_test_set_up_for_itself_or_anyone_may_see_gets_no_finding(path, text):
    assert findings(text, path) == []


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("tests/test_chat.py", f'client = Client("{OPENAI}")', "error"),
        ("tests/test_chat.py", f'{MOCKED}client = Client("{github_token()}")', "error"),
        ("docs/plan.md", f"Set the key to `{OPENAI}`.", "error"),
        ("README.md", private_key(), "error"),
        ("README.md", web_token(f'{{"ref":"{drawn(20, string.ascii_lowercase)}","role":"service_role"}}'), "error"),
        ("redact.py", f'client = Client("{OPENAI}")', "error"),
        ("app.py", f'def connect():\n    """Connects."""\n    token = "{VALUE}"', "error"),
        ("app.py", f'# token = "{github_token()}"', "error"),
        ("tools/release.py", f'client = Client("{OPENAI}")', "error"),
        ("app.py", f'key = env("SECRET_KEY", "{VALUE}")', "error"),
        (".npmrc", f"//npm.acme.io/:_authToken={VALUE}", "error"),
        (".gitlab-ci.yml", f"API_KEY: {VALUE}", "error"),
        ("app.py", f'SETTINGS = """\ntoken={VALUE}\n"""', "error"),
        ("tests/test_api.py", f'{MOCKED}api_key = "{VALUE}"', "warning"),
        ("tests/test_api.py", f'{MOCKED}get("https://api.acme.io", token="{VALUE}")', "warning"),
        ("tests/test_api.py", f'def test_live():\n    login("ann@acme.io", password="{PASSWORD}")', "warning"),
        ("src/test/resources/application.yml", f"url: mysql://db.acme.io\npassword: {PASSWORD}", "warning"),
        ("docs/api.md", f"curl -H 'Authorization: Bearer {VALUE}' https://api.acme.io", "warning"),
        ("oauth.go", f'/*\ntoken := "{VALUE}"\n*/', "error"),
        ("app.py", f'client = Client("http://localhost:4000", api_key="{VALUE}")', "error"),
        ("db.json", f'{{"user": "app", "password": "{drawn(32, HEX)}"}}', "error"),
        ("tests/test_s3.py", f'ACCESS_KEY = "minio"\nSECRET_KEY = "{VALUE}"', "warning"),
        (".github/workflows/deploy.yml", f"SECRET_KEY: {VALUE}", "warning"),
        ("docs/api.md", web_token('{"iat":1700000000,"exp":1800000000}'), "warning"),
    ],
    ids=lambda text: masked(text)[:30],
)
def test_what_could_open_a_real_server_is_still_reported(path, text, severity):
    assert [(finding.rule, finding.severity) for finding in findings(text, path)] == [("security/secret", severity)]


def test_a_random_value_in_source_is_very_rarely_doubted():
    for alphabet, length in [(ALPHANUMERIC, 32), (HEX, 64)]:
        text = "\n".join(f'token = "{drawn(length, alphabet, seed)}"' for seed in range(1000))
        assert severities(text).count("error") >= 980


@pytest.mark.parametrize(
    ("setting", "expected"),
    [({}, ["warning"]), ({"severity": "error"}, ["error"]), ({"severity": "off"}, []), ({"exclude": ["app.py"]}, [])],
)
def test_a_team_s_setting_for_secrets_also_settles_the_doubtful_ones(setting, expected):
    settings = Settings(rules={"security/secret": RuleSettings(**setting)})
    reported = configured(check(SourceFile("app.py", f'# token = "{VALUE}"'.encode()), settings), settings)
    assert [finding.severity for finding in reported] == expected
