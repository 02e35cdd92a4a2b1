"""Seventy made-up standards, and tasks with the ones that each needs. A model wrote both, and the labels."""

import random

TOKENS = 23_000

_STANDARDS = """\
rest-endpoints: Name routes with plural nouns. Return 201 with a Location header from a POST, and 404 for a missing id.
pagination: Lists take a cursor and a limit. Return the next cursor, and keep the order stable between pages.
api-versioning: A breaking change to a response needs a new version prefix. Announce the sunset of the old one.
graphql: Resolvers batch through loaders. Cap the depth of a query, and return typed errors from mutations.
authentication: Sessions expire after a day. Hash passwords with Argon2, and lock an account after ten failed logins.
authorization: Check the caller's role and the record's owner in one policy layer. Deny by default.
rate-limiting: Throttle each client with a token bucket. Answer 429 with Retry-After when the quota is spent.
input-validation: Parse request bodies into typed values at the edge. Reject unknown fields and oversized strings.
error-handling: Raise typed exceptions, keep the cause, and map them to problem responses in one place.
logging: Write structured log lines with the request id. Never log tokens or addresses.
caching: Give each Redis key a TTL and a version. Invalidate on write, and guard against stampedes.
background-jobs: Jobs are idempotent and take ids. Workers retry with backoff, then use the dead-letter queue.
webhooks: Verify the signature before parsing. Acknowledge at once, and drop deliveries that were seen before.
email: Send mail through the outbox, with a plain-text part and an unsubscribe link. Handle bounces.
payments: Keep amounts in minor units. Send an idempotency key with each charge and refund, and store no card number.
file-uploads: Check an attachment's size and content type, scan it, and keep it in object storage under a random name.
search: Index documents asynchronously. Boost titles, tolerate typos, and rebuild behind an alias.
feature-flags: Put unfinished work behind a toggle with an owner. Roll out by percentage and remove it within a month.
time-zones: Store instants in UTC and convert for display. Test schedules across daylight saving changes.
http-clients: Calls to third parties have a timeout and a circuit breaker. Retry only idempotent requests.
websockets: Send heartbeats, resume from the last event after a reconnect, and bound each connection's buffer.
multi-tenancy: Every row carries its tenant. Scope each lookup to the current organization in the repository layer.
python-style: Annotate public functions, prefer dataclasses, and format with ruff.
go-style: Wrap errors with context, pass a context first, and never leak a goroutine.
csharp-style: Enable nullable references, pass cancellation tokens, and prefer records.
react-components: One component a file, with typed props. Derive values in render and keep effects rare.
state-management: Server data lives in the query cache. Use the store only for what several screens share.
forms: Label every field, validate on blur, show the message beside the field, and disable submit while sending.
accessibility: Everything works by keyboard. Trap focus in dialogs, and announce changes to screen readers.
css: Use logical properties and the spacing scale. No ids in selectors, and no important.
design-tokens: Colours and radii come from tokens, which have a light and a dark value.
responsive-layout: Start from the narrowest breakpoint. Touch targets are 44 pixels, and nothing scrolls sideways.
internationalization: No literal strings in views. Use message keys with plural rules, and format numbers by locale.
client-routing: Keep filters in the URL, lazy-load each page, and restore scroll on back navigation.
images: Serve AVIF with a srcset, set width and height, and lazy-load below the fold.
animation: Animate only transform and opacity, under 300 ms, and honour reduced motion.
charts: Label axes, start bars at zero, and offer the numbers behind each graph.
seo: Each public page has a title, a description, a canonical link, and an entry in the sitemap.
bundle-size: Split by route, import functions and not whole libraries, and keep first load under 200 kB.
typescript-style: Strict mode, no any, and unions in place of enums.
docker: Use multi-stage builds, a pinned base image and a user that is not root.
kubernetes: Each pod has requests, limits, and readiness and liveness probes. Set a disruption budget.
terraform: Keep state remote and locked. Tag resources, pin providers, and review the plan.
ci-pipelines: Pin actions by commit, cache dependencies, and give each job the least permissions.
releases: Tag with semantic versions, write the changelog, and ship to a canary first.
secrets: Keep keys in the vault, inject them at start, and rotate them every ninety days.
monitoring: Expose rate, errors and duration as metrics. Alerts page only on symptoms, and link a runbook.
tracing: Propagate the trace context through queues, and name spans after operations.
backups: Take nightly snapshots, keep one in another region, and rehearse a restore each quarter.
networking: Private subnets by default. Open firewall ports to named groups, and end TLS at the load balancer.
cloud-costs: Set budgets, prefer spot capacity for batch work, and expire what is idle.
shell-scripts: Start with set -euo pipefail, quote variables, and pass shellcheck.
migrations: Add a column as nullable, backfill in batches, then constrain it. Each step can be rolled back.
sql-queries: Bind parameters, select named columns, and join in place of querying in a loop.
indexes: Read the query plan first. Build indexes concurrently, with the most selective column leading.
transactions: Keep them short, lock rows in one order, and retry on deadlock.
schema-design: Tables have a surrogate key, foreign keys and timestamps. Normalize first.
data-retention: Purge expired records nightly. Soft-deleted rows go after thirty days.
privacy: Collect the least personal data, record consent, and honour erasure and export requests.
etl-pipelines: Loads into the warehouse are incremental and can be run again. Check row counts at each stage.
analytics-events: Name events object_action, and add each to the tracking plan before it ships.
csv-exports: Stream rows, quote fields, and neutralize cells that a spreadsheet would run.
unit-testing: One behaviour a test, no network, and fakes in place of mocks.
end-to-end-testing: Drive the browser by role and label, seed through the API, and never sleep.
code-review: Keep pull requests small, say why, and answer within a day.
commit-messages: A short imperative subject, then the reason.
documentation: Update the README and the reference with the change. Examples must run.
dependencies: Prefer the standard library, check the licence, and commit the lock file.
naming: Use the domain's words, and no abbreviations.
incident-response: Name a commander, mitigate first, and write a blameless postmortem.
"""
TASKS = [
    ("Return the order history twenty at a time, with paging", "api/orders.py", "pagination"),
    ("Add a POST endpoint that creates a customer", "api/routes/customers.go", "rest-endpoints"),
    ("Let people sign in with a password", "server/accounts.py", "authentication"),
    ("Only admins may delete a project", "server/projects.py", "authorization"),
    ("Stop one client from flooding the API: answer 429", "server/middleware.ts", "rate-limiting"),
    ("Keep product lookups in Redis for five minutes", "server/catalog.py", "caching"),
    ("Handle Stripe's webhook for refunds", "server/billing/stripe.py", "webhooks payments"),
    ("Mail a receipt from a background worker", "server/receipts.py", "email background-jobs"),
    ("Let users attach a PDF to a ticket", "Server/Tickets/Attachments.cs", "file-uploads"),
    ("Reminders fire an hour late after daylight saving ends", "server/reminders.py", "time-zones"),
    ("Build the address form with inline errors", "web/src/AddressForm.tsx", "forms"),
    ("Make the confirm dialog usable with a screen reader", "web/src/Confirm.tsx", "accessibility"),
    ("Add a dark theme", "web/src/theme.css", "design-tokens"),
    ("The pricing page overflows on phones", "web/src/Pricing.tsx", "responsive-layout"),
    ("Translate the checkout into German", "web/src/Checkout.tsx", "internationalization"),
    ("Show revenue by month as a bar graph", "web/src/Revenue.tsx", "charts"),
    ("Shrink the production image", "Dockerfile", "docker"),
    ("Add health probes to the API", "deploy/k8s/api.yaml", "kubernetes"),
    ("Create the reports bucket", "infra/reports.tf", "terraform"),
    ("Run the linter on every pull request", ".github/workflows/lint.yml", "ci-pipelines"),
    ("Page the on-call when checkout errors rise", "ops/alerts.yaml", "monitoring"),
    ("Add an archived_at column to orders", "db/0042_archived.sql", "migrations"),
    ("Fix the N+1 in the invoice list", "server/invoices.py", "sql-queries"),
    ("Two transfers at once can deadlock", "server/ledger.go", "transactions"),
    ("Erase everything about a user on request (GDPR)", "server/users.py", "privacy"),
    ("Download all orders as a spreadsheet", "server/reports.py", "csv-exports"),
    ("Cover the discount calculator with tests", "tests/test_discount.py", "unit-testing"),
    ("Test the checkout in a browser with Playwright", "e2e/checkout.spec.ts", "end-to-end-testing"),
    ("Push new chat lines to the page live", "server/chat.ts", "websockets"),
    ("Customers of one company can see another's invoices", "server/invoices.py", "multi-tenancy"),
]

UNSEEN_TASKS = [
    ("Slide the cart drawer in from the right", "web/src/Cart.tsx", "animation"),
    ("Keep old mobile clients working when the order shape changes", "api/orders.py", "api-versioning"),
    ("Lock an account after repeated wrong guesses", "server/accounts.py", "authentication"),
    ("Viewers must not be able to edit a board", "server/boards.py", "authorization"),
    ("Load more comments as the list is scrolled", "api/comments.py", "pagination"),
    ("Reject a signup whose age is negative", "server/signup.py", "input-validation"),
    ("Record the request id on every line that the importer prints", "server/importer.py", "logging"),
    ("Avoid recomputing the leaderboard on each visit", "server/leaderboard.py", "caching"),
    ("Generate thumbnails after the response has gone out", "server/thumbnails.py", "background-jobs"),
    ("Tell partners' servers when an order ships, with a signature", "server/partners.py", "webhooks"),
    ("Charge the saved card when a trial ends", "server/trials.py", "payments"),
    ("Limit avatars to 2 MB and scan them", "server/avatars.py", "file-uploads"),
    ("Show each meeting at the viewer's local hour", "server/meetings.py", "time-zones"),
    ("Let the menu be opened without a mouse", "web/src/Menu.tsx", "accessibility"),
    ("Support Arabic and its right-to-left layout", "web/src/App.tsx", "internationalization"),
    ("Split the name field of customers in two", "db/0051_names.sql", "migrations"),
    ("Move stock and create the order, both or neither", "server/checkout.py", "transactions"),
    ("Run the service as a user other than root", "Dockerfile", "docker"),
    ("Wake someone when the queue is backed up", "ops/rules.yaml", "monitoring"),
    ("Allow each key 100 calls a minute", "server/gateway.go", "rate-limiting"),
]
"""These mostly avoid their standard's name. No weight or word list is adjusted to them."""


def standards():
    """No front matter and no folders. Each is padded with the others' sentences, which a ranking must see past."""
    own = dict(line.split(": ", 1) for line in _STANDARDS.splitlines())
    sentences = [sentence.rstrip(".") for text in own.values() for sentence in text.split(". ")]
    chance, files = random.Random(1), {}
    for name, rules in own.items():
        text = f"# {name.replace('-', ' ').capitalize()}\n\n{rules}\n\n## Also\n\n"
        while len(text) < 4 * TOKENS / len(own) - 25:
            text += f"- {chance.choice(sentences)}.\n"
        files[f".morph/standards/{name}.md"] = text
    return files
