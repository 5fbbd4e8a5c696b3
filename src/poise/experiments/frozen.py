"""Frozen plasticity: branches from one developed network, and networks that never learnt."""

from typing import Any

from poise.experiments import ensemble
from poise.experiments.study import Study, advance, developed
from poise.report.page import Section
from poise.report.story import Story
from poise.sorn import RULES, Sorn

TASK = (
    "Developed SORNs go on with some or all of their plasticity rules frozen. Their avalanches "
    "are set beside those of networks that never learnt."
)
_BRANCHES = {
    "all rules": RULES,
    "no rules": (),
    "no intrinsic plasticity": RULES[1:],
    "no STDP or growth": ("intrinsic_plasticity", "istdp", "normalisation"),
    "no inhibitory STDP": tuple(rule for rule in RULES if rule != "istdp"),
    "intrinsic plasticity alone": RULES[:1],
}
_UNTRAINED = {"untrained, no rules": (), "untrained, intrinsic plasticity": RULES[:1]}


def branches(seed: int, transient: int, steps: int) -> list[dict[str, Any]]:
    grown, rows = developed(seed, transient), []
    for branch, kept in (_BRANCHES | _UNTRAINED).items():
        net = grown.copy() if branch in _BRANCHES else Sorn(seed=seed)
        net.change(**{rule: rule in kept for rule in RULES})
        activity = advance(net, steps)[steps // 100 :]
        rows.append({"branch": branch, **ensemble.measured(activity)})
    return rows


def experiment(study: Study) -> Story:
    transient, steps = study.pick((10_000, 10_000), (2_000_000, 500_000), (2_000_000, 3_000_000))
    results = study.sweep(branches, {}, study.pick(2, 12, 50), transient=transient, steps=steps)
    pools = ensemble.pools_by(results, "branch")

    def in_words(branch: str) -> str:
        fit = pools[branch].numbers
        return (
            f"τ = {fit['size_exponent']:.2f} at a KS distance of {fit['size_distance']:.3f}, and "
            f"γ = {fit['size_against_duration']:.2f}"
        )

    findings = [
        f"With all rules on, sizes have {in_words('all rules')}.",
        f"With all rules frozen at step {transient:,}: {in_words('no rules')}.",
        f"With only intrinsic plasticity left on: {in_words('intrinsic plasticity alone')}.",
        f"A network that never learnt: {in_words('untrained, no rules')}. With intrinsic "
        f"plasticity alone: {in_words('untrained, intrinsic plasticity')}. A size exponent "
        "alone does not show self-organisation.",
    ]
    sections = [
        Section(title, ensemble.compared({name: pools[name] for name in names}, "Rules"))
        for title, names in (
            ("After development", _BRANCHES),
            ("Without it", ["all rules", *_UNTRAINED]),
        )
    ]
    conclusion = ensemble.power_laws_among(
        {
            "with all rules": pools["all rules"],
            "with all rules frozen after development": pools["no rules"],
            "with intrinsic plasticity alone after it": pools["intrinsic plasticity alone"],
            "in a network that never learnt": pools["untrained, no rules"],
        }
    )
    return Story(
        "Frozen plasticity",
        findings,
        sections=sections,
        numbers=ensemble.numbers_of(pools),
        conclusion=conclusion,
    )
