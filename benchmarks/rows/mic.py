"""MIC beside minepy, which needs an older Python and so runs in an interpreter of its own."""

import json
import subprocess

from measuring import Times, best_time, row, sample, within

import depbench as db

# Timed on the far side, so that starting the interpreter is not counted against minepy.
_PEER = """
import json, sys, timeit
import minepy, numpy

x, y = numpy.array(json.load(sys.stdin))
mine = minepy.MINE(alpha=0.6, c=15, est="mic_approx")

def mic():
    mine.compute_score(x, y)
    return mine.mic()

json.dump([mic(), min(timeit.repeat(mic, number=1, repeat=int(sys.argv[1])))], sys.stdout)
"""


def _race_minepy(minepy: str, n: int, repeats: int) -> Times:
    x, y = sample(n)
    reply = subprocess.check_output(
        [minepy, "-c", _PEER, str(repeats)], input=json.dumps([x.tolist(), y.tolist()]), text=True
    )
    answer, seconds = json.loads(reply)
    within(1e-9)(db.statistic(x, y, "mic"), answer)
    return Times(seconds, best_time(lambda: db.statistic(x, y, "mic")))


@row("MIC, n = 300", peer="minepy", target=10)
def mic_small(minepy: str) -> Times:
    return _race_minepy(minepy, 300, repeats=50)


@row("MIC, n = 3000", peer="minepy", target=10)
def mic_large(minepy: str) -> Times:
    return _race_minepy(minepy, 3000, repeats=3)
