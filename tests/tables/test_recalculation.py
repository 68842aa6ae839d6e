"""However edits and a recalculation interleave, the values are those of a full recalculation."""

import random

import pytest

from bitable.access import editing, open_table
from bitable.recalc import background, catching_up, inline, staleness
from bitable.records import reading
from bitable.records.operations import apply
from bitable.shapes.queries import Query
from bitable.shapes.records import Delete, Insert, Update
from tests.api.caller import refusal
from tests.tables.support import Grid, field


class Shop:
    def __init__(self, user, seed):
        self.user, self.dice = user, random.Random(seed)
        self.goods = Grid.create(
            user, "Name", field("N", "number"), field("Tax", "formula", "1/{N}")
        )
        self.orders = Grid.create(
            user,
            field("Goods", "link", table=self.goods.id),
            field("N", "number"),
            field("Taxes", "lookup", link="Goods", field="Tax"),
            field("Due", "formula", "SUM({Taxes})*{N}"),
            field("Label", "formula", 'IFERROR({Due}, "none")'),
        )
        link = self.orders.field("Goods")["id"]
        self.goods.add("Sold", "rollup", link=link, field="Label", function="sum")
        self.orders.add("Share", "rollup", link=link, field="Sold", function="max")
        self.ids = {self.goods: [], self.orders: []}
        for grid in self.ids:
            self.ids[grid] += apply(
                user.pk, grid.id, [Insert(fields=self.cells(grid)) for _ in range(6)]
            ).ids

    def cells(self, grid):
        dice, goods = self.dice, self.ids[self.goods]
        cells = {"N": dice.choice([0, 1, 2, 3, 7, None]), "Name": dice.choice("abc")}
        cells["Goods"] = dice.sample(goods, min(dice.randrange(3), len(goods)))
        del cells["Goods" if grid is self.goods else "Name"]
        return {name: value for name, value in cells.items() if dice.random() < 0.7}

    def edit(self):
        grid, luck = self.dice.choice(list(self.ids)), self.dice.random()
        record = self.dice.choice(ids := self.ids[grid])
        if luck < 0.2:
            ids += apply(self.user.pk, grid.id, [Insert(fields=self.cells(grid))]).ids
        elif luck < 0.35 and len(ids) > 2:
            apply(self.user.pk, grid.id, [Delete(id=record)])
            ids.remove(record)
        else:
            apply(self.user.pk, grid.id, [Update(id=record, fields=self.cells(grid))])

    def state(self):
        return [reading.page(open_table(self.user.pk, g.id), Query()).results for g in self.ids]

    def outdate(self):
        with editing(self.user.pk, self.goods.id) as sheet:
            staleness.outdate(sheet.schema, sheet.schema.fields)

    def finish(self):
        background.recalculate(background.Family(table_id=self.goods.id))

    def check(self):
        self.finish()
        incremental = self.state()
        self.outdate()
        self.finish()
        assert incremental == self.state()


@pytest.mark.parametrize("seed", range(2))
def test_incremental_recalculation_equals_a_full_one(user, seed):
    shop = Shop(user, seed)
    for _ in range(4):
        for _ in range(6):
            shop.edit()
        shop.check()


@pytest.mark.parametrize("at_once", [2, 5])
def test_a_run_never_overwrites_what_an_edit_computed_meanwhile(user, monkeypatch, at_once):
    shop, write, edits = Shop(user, at_once), background.write_missing, iter(range(25))

    def edit_first(*batch):
        if next(edits, None) is not None:
            shop.edit()
        return write(*batch)

    for module in (inline, catching_up):
        monkeypatch.setattr(module, "INLINE_RECORDS", at_once)
    monkeypatch.setattr(background, "write_missing", edit_first)
    for _ in range(3):
        shop.outdate()
        shop.finish()
        raced = shop.state()
        monkeypatch.setattr(background, "write_missing", write)
        shop.outdate()
        shop.finish()
        assert raced == shop.state()
        monkeypatch.setattr(background, "write_missing", edit_first)


def test_a_stale_value_is_never_shown_as_current(user, monkeypatch):
    rate = Grid.create(user, field("Rate", "number"), rows=[[2]])
    fields = [field("To", "link", table=rate.id), field("Rate", "lookup", link="To", field="Rate")]
    grid = Grid.create(user, *fields, field("F", "formula", "{Rate}*2"), rows=[[[1]]] * 3)
    opened = open_table(user.pk, grid.id)
    for module in (inline, catching_up):
        monkeypatch.setattr(module, "INLINE_RECORDS", 2)
    run_id = rate.update(1, Rate=3)["run_id"]
    assert run_id and rate.update(1, Rate=4)["run_id"] == run_id
    for record in (grid.records()[0], reading.records(opened, [1])[0].model_dump()):
        assert (record["fields"]["F"], record["pending"]) == (None, ["To", "Rate", "F"])
    for query in ({"sort": "F"}, {"filter": "{F}>1"}):
        assert refusal(grid.send("GET", "/records", query)) == (409, "recalculating")
    background.recalculate(background.Family(table_id=grid.id))
    assert grid.column("F") == [8] * 3
