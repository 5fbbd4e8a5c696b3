"""What a run's virtual electrode would let a lab conclude."""

from poise.analysis import Assessment, assess
from poise.analysis.steps import USUAL_STEP
from poise.analysis.wording import lasting
from poise.report import criticality
from poise.report.page import Bullets, Section
from poise.report.story import Story
from poise.report.summary import answer
from poise.running.recording import Recording


def story(recording: Recording, whole: Assessment) -> Story:
    """For the steps that `whole` judged. It is empty for a run without an electrode."""
    title = "Through the electrode"
    if "observed_steps" not in recording.channels or not whole.counts.values.size:
        return Story(title)
    spikes = recording.observed(USUAL_STEP).select(start=whole.counts.start * USUAL_STEP)
    seen = assess(spikes, step=USUAL_STEP, find_gaps=False)
    timescale = whole.measures["timescale"]
    truth = f" The whole network's is {lasting(timescale * USUAL_STEP, True)}." if timescale else ""
    finding = (
        f"If a step is {lasting(USUAL_STEP, True)}, a lab that saw {spikes.unit_names.size:,} "
        f"units for {spikes.duration / 60:,.3g} minutes would find the network {seen.headline}."
        f"{truth} The lab's verdict would be “{seen.verdict}”."
    )
    blocks = [finding, *criticality.regime(seen), Bullets(seen.reasons)]
    return Story(title, [finding], [], [Section(title, blocks)], {"observed": answer(seen)})
