"""Times every ordinary action on a team's data, at the usual size and at ten times that.

python -m benchmarks.features [--only PATTERN] [--database postgresql]
"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

from benchmarks.features.journeys import JOURNEYS
from benchmarks.features.report import left_out, report
from benchmarks.features.site import Site
from benchmarks.rig import new_server, scripted_model
from tests.support.services import Postgres


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help=f"a pattern for some of: {', '.join(JOURNEYS)}")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--times", type=int, default=10, help="the size of the larger server")
    parser.add_argument("--repeats", type=int, default=3, help="calls after the first")
    asked = parser.parse_args()
    if min(asked.times, asked.repeats) < 1:
        parser.error("--times and --repeats must be at least 1")
    if not any(re.search(asked.only, name) for name in JOURNEYS):
        parser.error(f"--only matches none of: {', '.join(JOURNEYS)}")
    return asked


def main():
    asked = arguments()
    chosen = {name: each for name, each in JOURNEYS.items() if re.search(asked.only, name)}

    def prepare(place, scale):
        site = Site(*place, scale)
        for seed in dict.fromkeys(seed for _, *seeds in chosen.values() for seed in seeds):
            seed(site)
        site.restart()
        return site

    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if asked.database == "postgresql" else None
        places = []
        for _ in range(2):
            model = stack.enter_context(scripted_model())
            env = {"DATABASE_URL": postgres.new_database()} if postgres else {}
            env["AGENTKIT_WEB_HOSTS"] = urlsplit(model.url).netloc
            server = new_server(model, AGENTKIT_EMBEDDING_MODEL="embedder", **env)
            places.append((stack.enter_context(server), model))
        with ThreadPoolExecutor() as pool:
            sites = list(pool.map(prepare, places, (1, asked.times)))
        for name, (journey, *_) in chosen.items():
            # In turns, so that whatever else the machine is doing weighs on both alike.
            for site in sites * (1 + asked.repeats):
                site.feature = name
                site.model.rules({"tokens": 150})
                journey(site)
        report(*sites)
        if not asked.only:
            count, missing = left_out(sites[0].send("GET /api/schema"), sites[0].routes)
            print(
                f"Of the API's {count} operations, {len(missing)} are left out.", *missing, sep="\n"
            )


if __name__ == "__main__":
    main()
