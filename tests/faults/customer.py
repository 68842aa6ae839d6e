"""Somebody who starts one run and reads it to its end, reconnecting whatever happens."""

import asyncio
import contextlib
import json
import time

import aiohttp
import httpx2

from tests.faults.runs import STREAM
from tests.faults.scenarios import PATIENCE, SCENARIOS

HICCUPS = (aiohttp.ClientError, TimeoutError, ConnectionError)


class Customer:
    """Has an account of their own, so that all that it holds can be put down to one job."""

    def __init__(self, site, user, kind, dice):
        self.site, self.user, self.kind, self.random = site, user, kind, dice
        self.job = SCENARIOS[kind](user.name, dice, site, user.api)
        self.run_id, self.seconds = None, self.job.seconds
        self.events, self.connections, self.ended = [], 0, False

    async def visit(self, delay, calm):
        """`calm` is set while no process is frozen, dying or starting."""
        self.calm = calm
        await asyncio.sleep(delay)
        began = time.time()
        while not self.run_id:
            self.run_id = await self.submit()
        async with aiohttp.ClientSession(
            headers={"Authorization": self.user.api.headers["Authorization"]},
            timeout=aiohttp.ClientTimeout(sock_read=PATIENCE),
            connector=aiohttp.TCPConnector(force_close=True),
        ) as self.http:
            while not self.ended:
                with contextlib.suppress(*HICCUPS):
                    await self.read_for_a_while()
                await asyncio.sleep(0.1)
        self.seconds = time.time() - began

    async def submit(self):
        """The run's id, or nothing if the request is to be sent again."""
        self.user.api.base_url = self.any_server()
        try:
            response = await asyncio.to_thread(self.job.start)
        except httpx2.TransportError:
            response = None
        if response is not None and response.status_code != 503:
            assert response.is_success, f"{self.kind}: {response.text}"
            if response.status_code == 202 and (run_id := response.json().get("run_id")):
                return run_id
        elif self.job.keyed:
            return await asyncio.sleep(0.2)
        # Without a key, one must look whether the request was carried out.
        await self.calm.wait()
        return next(iter(await asyncio.to_thread(self.runs)), None)

    def runs(self):
        mine = f"owner_id = {self.user.id} AND mode = '{self.job.mode}'"
        return [run_id for (run_id,) in self.site.query(f"SELECT id FROM chat_run WHERE {mine}")]

    async def read_for_a_while(self):
        self.connections += 1
        read = self.random.choice([self.over_sse, self.over_websocket])
        async with contextlib.aclosing(
            read(self.events[-1]["seq"] if self.events else 0)
        ) as events:
            async for event in events:
                self.events.append(event)
                if event["type"] == "approval_requested":
                    await self.decide(event["data"])
                self.ended = event["type"] == "run_finished"
                if self.ended or self.random.random() < 0.03:
                    return

    async def decide(self, asked):
        approve = True
        if asked["reason"] == "outcome_unknown":
            # As the manual advises: let the old runner be gone, then look for the effect.
            await self.calm.wait()
            approve = not self.site.ledger[asked["arguments"]["name"]]
        path = f"/api/runs/{self.run_id}/approvals/{asked['approval_id']}"
        await self.post(path, {"approve": approve})

    def any_server(self):
        return self.random.choice(self.site.servers).url

    async def post(self, path, body):
        while True:
            with contextlib.suppress(*HICCUPS):
                url = self.any_server() + path
                async with self.http.post(url, json=body) as response:
                    if response.status != 503:
                        assert response.status == 202, await response.text()
                        return await response.json()
            await asyncio.sleep(0.2)

    async def over_sse(self, after):
        url = f"{self.any_server()}/api/runs/{self.run_id}/events"
        headers = STREAM | {"Last-Event-ID": str(after)}
        async with self.http.get(url, headers=headers, raise_for_status=True) as response:
            async for line in response.content:
                if line.startswith(b"data:") and line.endswith(b"\n"):
                    yield json.loads(line[5:])

    async def over_websocket(self, after):
        timeout = aiohttp.ClientWSTimeout(ws_receive=PATIENCE, ws_close=0.1)
        async with self.http.ws_connect(f"{self.any_server()}/ws", timeout=timeout) as socket:
            await socket.send_json({"type": "subscribe", "run_id": self.run_id, "after": after})
            async for message in socket:
                if message.type != aiohttp.WSMsgType.TEXT or "seq" not in message.json():
                    return
                yield message.json()
