from django.http import HttpResponse
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from bitable import formula
from bitable.api.base import OnTable
from bitable.fields import formulas
from bitable.shapes.keys import Id
from chat.api.base import Endpoint, answer
from chat.api.schemas import Page
from chat.protocol import Shape


class FormulaText(Shape):
    formula: str


class FormulaDraft(FormulaText):
    field_id: Id | None = None


class FunctionInfo(Shape):
    name: str
    signature: str
    help: str
    category: str


class Evaluate(Endpoint):
    @extend_schema(request=FormulaText, responses=formulas.FormulaResult)
    def post(self, request: Request) -> HttpResponse:
        """A number comes as the text of its digits."""
        return answer(formulas.evaluate(self.body(FormulaText).formula))


class Functions(Endpoint):
    @extend_schema(responses=Page[FunctionInfo])
    def get(self, request: Request) -> HttpResponse:
        """All of them, in one page."""
        entries = (vars(each) | {"help": gettext(each.help)} for each in formula.catalogue())
        return answer(Page(results=[FunctionInfo(**entry) for entry in entries]))


class FormulaPreview(OnTable):
    @extend_schema(request=FormulaDraft, responses=Page[formulas.RecordResult])
    def post(self, request: Request, table_id: str) -> HttpResponse:
        """The formula's values for the first five records."""
        sheet, draft = self.sheet(), self.body(FormulaDraft)
        return answer(Page(results=list(formulas.preview(sheet, draft.formula, draft.field_id))))
