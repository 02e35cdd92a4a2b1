"""How the executor wants an object and a list."""

from tests.standin.records import Refusal


def node(typename, **fields):
    return {"__typename": typename, **fields}


def connection(typename, items, shape, first=None, last=None, after=None, **extra):
    start = int(after.removeprefix("cursor:")) if after else 0
    start, end = (max(len(items) - last, 0), len(items)) if last else (start, start + (first or 0))

    def nodes():
        if not 1 <= (first or last or 0) <= 100:
            raise Refusal(400, "You must provide a `first` or `last` value of at most 100 to paginate a connection.")
        return [shape(item) for item in items[start:end]]

    page = node("PageInfo", hasNextPage=end < len(items), endCursor=f"cursor:{end}" if items else None)
    return node(f"{typename}Connection", totalCount=len(items), pageInfo=page, nodes=nodes, **extra)
