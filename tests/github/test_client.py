import io

import pytest
import requests
import responses

from bot.github.client import API_VERSION, Client
from bot.github.connection import Connection
from bot.github.host import GitHub
from bot.model.errors import HostError, RateLimitError

API = "http://127.0.0.1:9/api/v3"
GRAPHQL = "http://127.0.0.1:9/api/graphql"
CONNECTION = Connection("made-up", "acme/shop", "http://127.0.0.1:9", API, GRAPHQL)
NOON = {"Date": "Sat, 02 Jan 2027 12:00:00 GMT"}
NOON_SECONDS = 1_798_891_200


@pytest.fixture
def mock():
    with responses.RequestsMock() as mock:
        yield mock


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(waits):
    return Client(CONNECTION, sleep=waits.append)


def test_a_request_names_its_version_and_is_not_throttled(mock, client, waits):
    mock.post(f"{API}/thing", json={})
    client.rest("POST", "/thing")
    assert mock.calls[0].request.headers["X-GitHub-Api-Version"] == API_VERSION
    assert waits == []


@pytest.mark.parametrize("failure", [{"status": 503}, {"body": requests.Timeout()}, {"body": "<html>"}])
def test_a_read_is_tried_three_times_and_a_write_once(mock, client, failure):
    for method, tries in (("GET", 3), ("POST", 1), ("PUT", 1), ("PATCH", 1), ("DELETE", 1)):
        reply = mock.add(method, f"{API}/thing", **failure)
        with pytest.raises(HostError):
            client.rest(method, "/thing")
        assert reply.call_count == tries


@pytest.mark.parametrize(
    "failure", [{"status": 502}, {"json": {"errors": [{"message": "Something went wrong"}]}}, {"json": {}}]
)
@pytest.mark.parametrize(("text", "tries"), [("query Q { a }", 3), ("mutation M { a }", 1)])
def test_a_query_is_a_read_and_a_mutation_a_write(mock, client, failure, text, tries):
    mock.post(GRAPHQL, **failure)
    with pytest.raises(HostError):
        client.graphql(text)
    assert len(mock.calls) == tries


def test_a_refusal_is_not_repeated_and_gives_the_reason(mock, client):
    mock.get(f"{API}/thing", status=422, json={"message": "Validation Failed", "errors": [{"message": "Bad"}, "Worse"]})
    with pytest.raises(HostError, match="422 to GET /thing: Validation Failed; Bad; Worse"):
        client.rest("GET", "/thing")
    assert len(mock.calls) == 1


@pytest.mark.parametrize(
    ("limit", "wait"),
    [
        ({"status": 403, "headers": {"Retry-After": "7"}}, 7),
        ({"status": 429}, 60),
        ({"status": 403, "json": {"message": "You have exceeded a secondary rate limit"}}, 60),
        (
            {
                "status": 403,
                "headers": NOON | {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": f"{NOON_SECONDS + 9}"},
            },
            10,
        ),
    ],
)
def test_a_read_waits_out_a_short_rate_limit(mock, client, waits, limit, wait):
    mock.get(f"{API}/thing", **limit)
    mock.get(f"{API}/thing", json=[1])
    assert client.rest("GET", "/thing") == [1]
    assert waits == [wait]


@pytest.mark.parametrize(("method", "asked", "waited"), [("GET", 3000, []), ("GET", 40, [40]), ("PUT", 1, [])])
def test_waiting_is_capped_and_a_write_never_waits(mock, client, waits, method, asked, waited):
    mock.add(method, f"{API}/thing", status=403, headers={"Retry-After": str(asked)})
    with pytest.raises(RateLimitError):
        client.rest(method, "/thing")
    assert waits == waited


def test_the_hourly_limit(github, host):
    github.leave(1)
    host.repository()
    host.green_statuses(github.repo.branch("main"))
    assert host.requests_left() == 0
    for read in (host.repository, host.writers, lambda: host.open_head(1)):
        with pytest.raises(RateLimitError):
            read()
    github.advance(3600)
    assert host.writers()


def test_partial_data_is_an_error(mock, client):
    mock.post(GRAPHQL, json={"data": {"a": None}, "errors": [{"type": "FORBIDDEN", "path": ["a", 0], "message": "No"}]})
    with pytest.raises(HostError, match="`a` was denied"):
        client.graphql("query Q { a }")


def test_a_hole_in_a_list_is_an_error(mock):
    mock.post(GRAPHQL, json={"data": {"repository": {"pullRequests": {"nodes": [None]}}}})
    with pytest.raises(HostError, match="incomplete"):
        GitHub(CONNECTION).open_pulls()


def test_paging_stays_on_the_api(mock, client):
    mock.get(f"{API}/things?per_page=100", json=[1], headers={"Link": '<http://127.0.0.1:8/x?after=a%3D>; rel="next"'})
    mock.get(f"{API}/things?per_page=100&after=a%3D", json=[2])
    assert list(client.paginate("/things")) == [1, 2]


@pytest.mark.parametrize("failure", [{"status": 403}, {"body": requests.ConnectionError("/blob?signature=signed")}])
def test_storage_gets_no_token_and_its_url_stays_private(mock, client, failure):
    mock.get(f"{API}/zip", status=302, headers={"Location": "http://127.0.0.1:8/blob?signature=signed"})
    mock.get("http://127.0.0.1:8/blob", **failure)
    with pytest.raises(HostError) as raised:
        client.download("/zip", io.BytesIO(), 10)
    assert "signed" not in str(raised.value)
    assert "Authorization" not in mock.calls[1].request.headers


def test_a_redirect_is_not_a_success(mock, client):
    mock.post(f"{API}/thing", status=307, headers={"Location": f"{API}/other"})
    with pytest.raises(HostError, match="307"):
        client.rest("POST", "/thing")


def test_a_bad_token(host_as):
    with pytest.raises(HostError, match="Check that GITHUB_TOKEN is valid") as raised:
        host_as("expired-one").repository()
    assert "expired-one" not in str(raised.value)
