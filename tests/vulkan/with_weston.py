"""Runs a command under a private, headless Weston. Arguments: weston, then the command."""

import os
import subprocess
import sys
import tempfile
import time

with tempfile.TemporaryDirectory() as folder:
    environment = {**os.environ, "XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "lantern-test"}
    options = ["--backend=headless-backend.so", "--shell=kiosk-shell.so", "--no-config"]
    weston = subprocess.Popen([sys.argv[1], *options, "--socket=lantern-test"], env=environment)
    try:
        while not os.path.exists(os.path.join(folder, "lantern-test")):
            if weston.poll() is not None:
                sys.exit("weston did not start")
            time.sleep(0.05)
        sys.exit(subprocess.call(sys.argv[2:], env=environment))
    finally:
        weston.terminate()
        weston.wait()
