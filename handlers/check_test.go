package handlers

import "testing"

func TestTheAPIChecksADelivery(t *testing.T) {
	a := newApp(t)
	a.write("orders_2021-03-01.csv", "id,kg\n1,20\n")
	id := a.add(`{"name": "orders", "path": "orders_{date}.csv", "expect": {"columns": ["id", "price"]}}`)
	a.weigh(id, "")
	const body = `{"source": "orders", "date": "2021-03-01"}`
	a.expect(200, "POST", apiRoot+"/check", body, `"passed":false,"state":"faulty"`, `"kind":"columns_changed"`)
	a.expect(200, "PATCH", sourcePath(id), `{"expect": {"columns": ["id"]}}`)
	a.expect(200, "POST", apiRoot+"/check", body, `"passed":true`, `"records":1`)
	a.expect(200, "POST", apiRoot+"/check", `{"source": "orders"}`, `"state":"missing"`)
	a.expect(400, "POST", apiRoot+"/check?date=2021-03-01", `{"source": "orders"}`)
	a.expect(400, "POST", apiRoot+"/check", `{"source": "orders", "date": "2021-02-30"}`, `"field":"date"`)
	a.expect(404, "POST", apiRoot+"/check", `{"source": "order"}`, `"field":"source"`)
}
