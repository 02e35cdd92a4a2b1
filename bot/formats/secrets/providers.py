"""The formats of providers' tokens, in RE2 syntax. Each starts at a word boundary and captures nothing."""

TOKENS = {
    "An AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "A GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,}",
    "A GitLab token": r"gl(?:pat|ptt|dt|rt|cbt|oas)-[\w-]{20,}",
    "A Slack token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}",
    "A Slack webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/T\w+/[\w/]{24,}",
    "A Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}",
    "A Telegram bot token": r"\d{8,10}:AA[\w-]{32,}",
    "A Stripe key": r"[sr]k_(?:live|prod)_[A-Za-z0-9]{20,}",
    "A webhook signing secret": r"whsec_[A-Za-z0-9]{32,}",
    "A Square token": r"sq0(?:atp|csp)-[\w-]{22,}",
    "A Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    "A Google API key": r"AIza[\w-]{35,}",
    "A Google OAuth credential": r"GOCSPX-[\w-]{24,}|ya29\.[\w.-]{50,}",
    "An Azure key": r"(?:AccountKey|SharedAccessKey)=[A-Za-z0-9+/]{40,}=*",
    "An Azure client secret": r"\w{3}[78]Q~[\w~.-]{31,}",
    "An Anthropic key": r"sk-ant-[\w-]{32,}",
    "An OpenAI key": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|sk-[A-Za-z0-9]{32,}",
    "A Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "A Groq key": r"gsk_[A-Za-z0-9]{48,}",
    "An npm token": r"npm_[A-Za-z0-9]{36,}",
    "A PyPI token": r"pypi-AgE[\w-]{50,}",
    "A NuGet key": r"oy2[a-z0-9]{43}\b",
    "A RubyGems key": r"rubygems_[0-9a-f]{48,}",
    "A Docker token": r"dckr_[po]at_[\w-]{24,}",
    "A SendGrid key": r"SG\.[\w-]{20,}\.[\w-]{40,}",
    "A Mailchimp key": r"[0-9a-f]{32}-us\d\d?\b",
    "A Twilio key": r"SK[0-9a-f]{32}\b",
    "A DigitalOcean token": r"do[opr]_v1_[0-9a-f]{60,}",
    "A Vault token": r"hv[sb]\.[\w-]{24,}",
    "A Terraform Cloud token": r"\w{14}\.atlasv1\.[\w-]{60,}",
    "A Databricks token": r"dapi[0-9a-f]{32}\b",
    "A Doppler token": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}",
    "An Atlassian token": r"ATATT3[\w=-]{60,}",
    "A Linear key": r"lin_api_[A-Za-z0-9]{40,}",
    "A Notion token": r"ntn_[A-Za-z0-9]{40,}",
    "A Postman key": r"PMAK-[0-9a-f-]{50,}",
    "A Grafana token": r"glsa_\w{40,}|glc_eyJ[A-Za-z0-9+/]{32,}",
    "A Sentry token": r"sntry[su]_[\w+/=]{60,}",
    "A Supabase key": r"sbp_[0-9a-f]{40,}|sb_secret_[\w-]{24,}",
    "An age key": r"AGE-SECRET-KEY-1[A-Z0-9]{58,}",
}

SHORT_LIVED = {
    "A Stripe test key": r"[sr]k_test_[A-Za-z0-9]{20,}",
    "A signed JSON Web Token": r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
}
"""Real as far as their form goes, but in tests and documents nearly always expired or made for the purpose."""

PUBLIC_BY_DESIGN = {
    "A Google API key": rb"(?i)authDomain|current_key|firebase|messagingSenderId|GCM_SENDER_ID|geo\.API_KEY"
    rb"|maps\.google|google\.com/maps|google_?maps",
    "An AWS access key": rb"[?&](?:amp;)?(?:X-Amz-Credential|AWSAccessKeyId|SubscriptionId)=A[KS]IA",
}
"""Surroundings in which a key is meant for every client: Firebase's and Maps' configuration, and signed links."""

PUBLISHED = (
    *("Eby8vdM02x", "C2y6yDjf5/R"),  # Azure's storage and Cosmos DB emulators
    *("eyJzdWIiOiIxMjM0NTY3ODkw", "SflKxwRJSMeK"),  # jwt.io
    "6LeIxAcTAAAA",  # reCAPTCHA's keys for tests
    *("2YotnFZFEjr1", "tGzv3JOkF0XG", "czZCaGRSa3F0", "QWxhZGRpbjpv"),  # The RFCs on OAuth and HTTP logins
    "JBSWY3DPEHPK",  # Google Authenticator's documentation
    *("BQokikJOvBiI", "4eC39HqLyjWD"),  # Stripe's documentation
    *("N7UND0UgjKTV", "eyJpc3MiOiJzdXBhYmFzZS1kZW1v"),  # Supabase's local server
    "SyDaGmWKa4JsXZ",  # Google Cloud's documentation
)
"""Parts of values that everyone shares."""
