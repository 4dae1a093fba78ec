"""Adapters for hyppo and dcor. They use only depbench's public names, and import on first use."""

import depbench as db
from depbench_adapters import dcor_tests, hyppo_simulations, hyppo_tests


@db.hookimpl
def depbench_detectors() -> list[db.Detector]:
    return [*hyppo_tests.DETECTORS, dcor_tests.distance_correlation]


@db.hookimpl
def depbench_scenarios() -> list[db.Scenario]:
    return hyppo_simulations.SCENARIOS
