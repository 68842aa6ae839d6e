from benchmarks.features.texts import COLUMNS
from tests.support.processes import call, script

ORDERS, NEW = "/api/tables/{orders}", "/api/tables/{table}"
RECORD, FIELD = f"{ORDERS}/records/{{record}}", f"{ORDERS}/fields/{{field}}"
ROWS = 5000
# Each is asked after an edit, so that no remembered order answers it.
QUERIES = {
    "sorted": {"sort": "-Total"},
    "sorted by text": {"sort": "Customer"},
    "filtered": {"filter": 'AND({City} = "上海", {Price} > 500)'},
    "filtered by any formula": {"filter": "MOD({Quantity}, 7) = 1"},
    "searched": {"search": "payroll"},
}
SUMS = [{"field": "Total", "function": "sum"}]
SUMMARIES = {
    "totals": {"measures": SUMS},
    "by city": {"group": ["City"], "measures": SUMS},
    "by month": {"group": ["Day"], "bucket": "month", "measures": SUMS},
}


def import_orders(site, rows):
    sent = {"file": ("orders.csv", site.author.orders_csv(rows))}
    state = site.run("POST /api/tables/import", note="a file", files=sent, bulk=True)
    return state["result"]["tables"][0]["id"]


def add_field(site, table, note, **field):
    """In a large table, a run works out its values."""
    with site.timing(f"POST {table}/fields ({note})", bulk=field.get("type") == "formula"):
        added = site.send(f"POST {table}/fields", field)
        if added["run_id"]:
            site.known["run"] = added["run_id"]
            site.settle()
    site.known["field"] = added["id"]


def seed(site):
    for _ in range(10 * site.scale):
        fields = [{"name": name} for name in COLUMNS]
        site.send("POST /api/tables", {"name": site.author.name(), "fields": fields})
    site.known["orders"] = import_orders(site, ROWS * site.scale)
    add_field(site, ORDERS, "", name="Total", type="formula", formula="{Price} * {Quantity}")
    add_field(site, ORDERS, "", name="Mood")


def edit_a_cell(site, how):
    site.known["record"] = site.author.randint(1, ROWS)
    how(f"PATCH {RECORD}", {"fields": {"Quantity": site.author.randint(41, 999)}})


def reading(site):
    site.read("/api/tables", ORDERS, f"{ORDERS}/records", "/api/formulas/functions")
    site.do(f"GET {ORDERS}/records", note="far down", params={"offset": ROWS * site.scale - 200})
    for note, query in QUERIES.items():
        edit_a_cell(site, site.send)
        site.do(f"GET {ORDERS}/records", note=note, params=query)
        site.do(f"GET {ORDERS}/records", note=f"{note}, scrolled", params=query | {"offset": 200})
    for note, summary in SUMMARIES.items():
        edit_a_cell(site, site.send)
        site.do(f"POST {ORDERS}/summary", summary, note)
    site.read(RECORD, f"{RECORD}/provenance", f"{ORDERS}/views", f"{ORDERS}/shares")
    site.do("POST /api/formulas/evaluate", {"formula": 'TEXT(PMT(0.05 / 12, 60, 9000), "0.00")'})
    site.do(f"POST {ORDERS}/formula-preview", {"formula": "ROUND({Total} * 1.19, 2)"})
    table = site.known["orders"]
    steps = [[call("list_tables")], [call("describe_table", table=table)]]
    site.ask("an agent reads", script(steps=[*steps, [call("query_table", table=table)]]))


def editing(site):
    edit_a_cell(site, site.do)
    added = site.do(f"POST {ORDERS}/records", {"records": [{"fields": site.author.order(0)}]})
    site.known["record"] = added["records"][0]["id"]
    site.do(f"DELETE {RECORD}")
    pasted = [
        {"op": "update", "id": number, "fields": site.author.order(number)}
        for number in range(1, 20 * site.scale + 1)
    ]
    site.do(f"POST {ORDERS}/batch", {"operations": pasted}, "a paste")
    add_field(site, ORDERS, "text", name=site.author.name())
    site.do(f"PATCH {FIELD}", {"name": site.author.name()})
    site.do(f"POST {FIELD}/preview", {"type": "number"})
    site.do(f"DELETE {FIELD}")
    site.do(f"POST {FIELD}/undo")
    site.send(f"DELETE {FIELD}")
    add_field(site, ORDERS, "a formula", name="Tax", type="formula", formula="{Total} * 0.19")
    site.send(f"DELETE {FIELD}")
    site.do(f"POST {ORDERS}/views", {"name": "Paid", "filter": "{Paid}"}, keep="view")
    site.do(f"PATCH {ORDERS}/views/{{view}}", {"name": "Settled"})
    site.do(f"DELETE {ORDERS}/views/{{view}}")
    site.do(f"POST {ORDERS}/shares", {"username": "user0", "role": "editor"})
    site.do(f"DELETE {ORDERS}/shares/{{colleague}}")
    new = {"name": site.author.name(), "fields": [{"name": name} for name in COLUMNS]}
    site.make_and_drop("/api/tables", "table", new, {"name": site.author.name()})
    for action in ("POST /api/trash/{trashed}/restore", "DELETE /api/trash/{trashed}"):
        site.known["trashed"] = site.do("GET /api/trash")["results"][0]["id"]
        site.do(action)
    rows = [list(map(str, site.author.order(n).values())) for n in range(10 * site.scale)]
    site.do("POST /api/tables/from-markdown", {"rows": [COLUMNS, *rows]})


def importing(site):
    sent = {"file": ("orders.csv", site.author.orders_csv(rows := 500 * site.scale))}
    site.do("POST /api/tables/import/preview", files=sent, bulk=True)
    site.known["table"] = import_orders(site, rows)
    site.read("/api/sources", "/api/sources?source=shop")
    totals = [each["row"] for each in site.do(f"GET {NEW}/origin")["left_out"]]
    site.run(f"POST {NEW}/origin/rows", {"rows": totals}, bulk=True)
    site.read(f"{NEW}/export?format=csv", f"{NEW}/export?format=xlsx", bulk=True)
    site.do(f"DELETE {NEW}")
    extract = {"source": "shop", "source_table": "orders", "key": "Order"}
    state = site.run("POST /api/tables/import", extract, "a source", bulk=True)
    site.known["table"] = state["result"]["tables"][0]["id"]
    site.run(f"POST {NEW}/refresh", {}, bulk=True)


def filling(site):
    site.model.rules({"say": "{Price} * 2"})
    site.run(f"POST {ORDERS}/formula-draft", {"sentence": "Twice the price"})
    site.model.rules({"steps": [[call("set_cells", fields={"Mood": site.author.name()})]]})
    order = {"fields": ["Mood"], "instruction": "Is the comment glad or cross?", "overwrite": True}
    site.run(f"POST {ORDERS}/fill", order | {"ids": list(range(1, 20 * site.scale + 1))})
    site.read(f"{ORDERS}/fills", f"{ORDERS}/fill-failures", f"{ORDERS}/records")
    site.do("POST /api/runs/{run}/undo")
