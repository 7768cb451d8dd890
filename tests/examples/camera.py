"""A stand-in network camera on the loopback interface, which shows Grace Hopper's portrait.

Takes a port, or 0 for any, and prints the port once it is listening. A user's name and password may
follow, which it then asks for.
"""

import sys

import gi

from videos import PORTRAIT

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, GstRtspServer  # noqa: E402

factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f"{PORTRAIT} ! imagefreeze is-live=true ! video/x-raw,framerate=10/1 ! "
                   "x264enc tune=zerolatency key-int-max=10 ! rtph264pay name=pay0")
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
if sys.argv[2:]:
    token, auth = GstRtspServer.RTSPToken(), GstRtspServer.RTSPAuth()
    token.set_string("media.factory.role", "viewer")
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(*sys.argv[2:]), token)
    server.set_auth(auth)
    permissions = GstRtspServer.RTSPPermissions()
    for right in "access", "construct":
        permissions.add_permission_for_role("viewer", f"media.factory.{right}", True)
    factory.set_permissions(permissions)
server.get_mount_points().add_factory("/stream", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
