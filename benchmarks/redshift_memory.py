"""Memory over many calls of `predict` and `read` in one process: it should stay flat.

python benchmarks/redshift_memory.py [CALLS]
"""

import resource
import sys
import time

from grbstat import redshift

if __name__ == "__main__":
    calls = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
    model = redshift.train(redshift.simulate(20), features=["log10_Fa"], imputations=1)
    burst = redshift.simulate(1)[["log10_Fa"]]
    for name, function in (("predict", model.predict), ("read", redshift.read)):
        start = time.process_time()
        for done in range(1, calls + 1):
            function(burst)
            if done % max(calls // 5, 1) == 0:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                each = 1e3 * (time.process_time() - start) / done
                print(f"{name}: {done} calls, {each:.0f} ms each, peak {peak:.0f} MB", flush=True)
