"""A hosted tournament, as its host and its entrants reach it through the API."""

from tests.tournaments.fields import finish


class Contest:
    def __init__(self, context, host, client_of, **settings):
        self.context, self.host, self.client_of = context, host, client_of
        made = host.post("/api/tournaments", json={"name": "Class", "open": True, **settings})
        assert made.status_code == 201, made.json
        self.id, self.link, self.warnings = made.json["id"], made.json["link"], made.json["warnings"]
        self.api, self.page = f"/api/tournaments/{self.id}", f"/tournaments/{self.id}"

    def ask_to_join(self, name, **more):
        body = {"name": name, "invitation": self.link.rpartition("/")[2], **more}
        return self.client_of().post(f"{self.api}/entrants", json=body)

    def join(self, name):
        return self.client_of(self.ask_to_join(name).json["token"])

    def enter(self, entrant, name, source, slot=1):
        return entrant.put(f"{self.api}/entries/{slot}", json={"name": name, "source": source})

    def play(self):
        assert self.host.post(f"{self.api}/close").status_code == 200
        return finish(self.context, self.id)
