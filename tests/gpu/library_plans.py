"""What the generator decided for the shipped libraries, for the tests that sweep them.

Where the GPU's machine lacks the generator, LIBRARY_PLANS names the output of
`python -m gpu.library_plans` from one that has it.
"""

import json
import sys

LIBRARIES = ["cublas", "cublasLt", "cufft", "curand", "cusolverDn", "cusparse", "nccl"]


def make_plans() -> dict:
    from cuda_bindgen.libraries import plan_toolkit

    return {
        plan["library"]["name"]: {
            "headers": [each["file"] for each in plan["library"]["headers"]],
            "functions": [each for each in plan["api"]["functions"] if each["state"] == "bound"],
            "wrappers": plan["surfaces"][0]["functions"],
        }
        for plan in plan_toolkit(None, added=LIBRARIES).plans
        if plan["library"]["name"] in LIBRARIES
    }


if __name__ == "__main__":
    json.dump(make_plans(), sys.stdout)
