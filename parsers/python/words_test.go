package python_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/python"
)

const shop = `from dataclasses import dataclass
from typing import Protocol
from django.db import models
class Cart:
    total = 0
    def __init__(self, owner): ...
class Bill:
    total = 0
class Shape:
    def area(self): ...
    def name(self): ...
class Circle(Shape): ...
class Ring(Circle):
    def area(self): ...
class Priced(Protocol):
    total: int
@dataclass
class Parcel:
    weight: int
class Order(models.Model):
    total = models.IntegerField()
    def save(self): ...
def make(size) -> Cart: ...
def anything(**fields): ...
`

// checkExplained checks the file test_a.py, which can import the module shop.
func checkExplained(t *testing.T, source string, more hosttest.Files) parsers.Links {
	t.Helper()
	more["test_a.py"] = source
	more["shop.py"] = shop
	more["requirements.txt"] = "Django[argon2]==6.0 # web\n-r more.txt\nrequests\nfar>=1\n"
	resolver, _ := python.New().(parsers.Resolver)
	return hosttest.New(t, more, python.New()).CheckExplained("test_a.py", resolver)
}

func TestWhatAFileBindsIsExplained(t *testing.T) {
	checkExplained(t, `import os.path, shop as s
from shop import Cart, make as build
from gone import Thing # open: gone Thing
from .lost import Other # open: lost Other
LIMIT = 1
class Box[T](Cart):
    async def each(self, first, *rest, key=lambda item: item, **more):
        global LIMIT
        from shop import Bill
        self.seen = [x for x in rest if x is not None]
        with open(rf"{first}", mode="r") as file:
            print(os.path.join(file, "a").strip, self.total, Bill.total, s.make(size=1).total, build) # open: strip
        match first:
            case [_, other]: await other
        return missing # open: missing
`, hosttest.Files{})
}

func TestAGuessedReceiverExplainsNothing(t *testing.T) {
	checkExplained(t, `from shop import *
def later(rows):
    x = Cart()
    for row in rows:
        x.total # open: total
        x = Bill()
def added(carts: list[Cart], by_name: dict[str, Cart]):
    all = [Cart()]
    all.append(Bill())
    all[0].total, carts[0].total # open: total
    by_name.get("a", Bill()).total # open: total
def narrowed(x: Cart, holder: Box):
    if isinstance(holder.cart, Bill):
        holder.cart.total # open: total
    y: Cart = unknown() # open: unknown
    y.total, x.total # open: total
def partly(flag, other):
    (Cart() if flag else other).total # open: total
def dispatched(shape: Shape, priced: Priced, ring: Ring):
    shape.area(), shape.name(), ring.area() # open: area
    priced.total # open: total
def local():
    class Square(Shape):
        def name(self): ...
        def side(self): ...
    Square().side(), Square().name() # open: name
def deco(f): ...
@deco
def wrapped() -> Cart: ...
wrapped().total # open: total
class Box:
    cart: Cart
`, hosttest.Files{})
}

func TestOutsideValuesAreExplainedUnlessTheyMayBeOurs(t *testing.T) {
	checkExplained(t, `import requests
import helpers # open: helpers
from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from unittest.mock import Mock
from shop import Order
def f(request: HttpRequest, model: Model, orders: QuerySet[Order], order: Order, mock: Mock, text: str):
    requests.get, request.method, model.delete, order.total, text.strip().lower()
    order.removed # open: removed
    settings.LIMIT # open: LIMIT
    request.user.total # open: total
    model.save() # open: save
    orders.first().total # open: first total
    Order.objects.get(total=1).total # open: objects get total
    getattr(order, "cart").total # open: total
    mock.total # open: total
    helpers.run() # open: helpers run
`, hosttest.Files{"scripts/helpers.py": "def run(): ..."})
}

func TestAKeywordIsExplainedOnlyAsAParameterOrAField(t *testing.T) {
	checkExplained(t, `from shop import *
import far
Cart(owner=1), make(size=1), Parcel(weight=1), sorted([], key=len)
Parcel(height=1), anything(total=1), dict(total=1), far.build(total=1) # open: height total total total
def test_a(unknown_fixture): ... # open: unknown_fixture
`, hosttest.Files{})
}

func TestNoNameIsExplainedAfterASyntaxError(t *testing.T) {
	checkExplained(t, "def f(x): # open: f x\n    return x +* y z # open: x y z\n", hosttest.Files{})
}

func TestAlternativesPastTheLimitArePossible(t *testing.T) {
	classes, all := "", ""
	for i := range 20 {
		classes += fmt.Sprintf("class C%d:\n    size = 1\n", i)
		all += fmt.Sprintf("C%d(), ", i)
	}
	links := checkExplained(t, classes+"for c in ("+all+"): c.size # open: size\n", hosttest.Files{})
	if !slices.ContainsFunc(links.Unresolved, func(u parsers.Unresolved) bool { return u.Possible && u.Name == "size" }) {
		t.Errorf("got %+v, want a possible use", links.Unresolved)
	}
}
