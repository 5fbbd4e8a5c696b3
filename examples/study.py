"""A study of simulated cultures, which near criticality as they age unless they are stimulated."""

from pathlib import Path

import numpy as np
import pandas as pd

import poise

folder, rng, rows = Path("runs/demo-study"), np.random.default_rng(1), []
(folder / "recordings").mkdir(parents=True, exist_ok=True)
for culture in range(12):
    group, own = ("control", "stimulated")[culture % 2], rng.lognormal(0, 0.2)
    for day in (7, 14, 21):
        share = own * (0.03 * (14 / day) ** 1.5 + 0.06 * (group == "stimulated"))
        tuning = {"input_share": share, "start_branching": 1 - share, "target_rate": 0.008}
        net = poise.Homeostatic(2000, seed=100 * culture + day, **tuning)
        spikes = poise.run(net, 75_000, record=poise.Record(observe=60)).observed(step=0.004)
        file = spikes.save(folder / "recordings" / f"{culture}-{day}.csv", overwrite=True)
        rows.append(
            {"file": file.relative_to(folder), "culture": culture, "group": group, "day": day}
        )
pd.DataFrame(rows).to_csv(folder / "sheet.csv", index=False)

# The same as: poise study runs/demo-study/sheet.csv --by group --along day --no-reports
print(poise.study(folder / "sheet.csv", by="group", along="day", out=folder / "out", reports=False))
