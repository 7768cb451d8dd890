"""Runs Home Assistant's core and its MQTT integration, in Home Assistant's own Python.

`hass` would add the frontend and the cloud, which speak to other hosts. Takes a folder, a free
port and the broker's. Answers each line of input, an image entity or nothing, with a line of JSON.
"""

import asyncio
import json
import logging
import sys

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.setup import async_setup_component


async def start(folder, http_port, broker_port):
    hass = core.HomeAssistant(folder)
    loader.async_setup(hass)
    hass.config.skip_pip = True
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {})
    hass.auth = await auth.auth_manager_from_config(hass, [], [])

    # MQTT depends on the web server, which goes back to every interface unless this is confirmed.
    from homeassistant.components.http import config as http_config
    assert await async_setup_component(
        hass, "http", {"http": {"server_host": "127.0.0.1", "server_port": http_port}})
    store = await http_config.async_get_and_load_store(hass)
    if store.pending:
        await store.async_promote_pending()

    assert await async_setup_component(hass, "homeassistant", {})
    assert await async_setup_component(hass, "mqtt", {})
    await hass.async_start()
    if not hass.config_entries.async_entries("mqtt"):
        flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
        done = await hass.config_entries.flow.async_configure(flow["flow_id"], {
            "broker": "127.0.0.1", "port": broker_port,
            "other_settings": {"set_client_cert": False, "set_ca_cert": "off"}})
        assert done["type"] == "create_entry", done
    return hass


async def main(folder, http_port, broker_port):
    logging.basicConfig(filename=f"{folder}/log", level=logging.WARNING)
    hass, changes = await start(folder, int(http_port), int(broker_port)), []

    @core.callback
    def note(event):
        old, new = event.data["old_state"], event.data["new_state"]
        if new and (not old or old.state != new.state):
            changes.append([new.entity_id, new.state])
    hass.bus.async_listen("state_changed", note)

    while line := await asyncio.to_thread(sys.stdin.readline):
        states = {one.entity_id: {"state": one.state, **one.attributes}
                  for one in hass.states.async_all()}
        reply = {"changes": changes, "states": states}
        if line.strip():
            from homeassistant.components.image import async_get_image
            reply["image"] = (await async_get_image(hass, line.strip())).content.hex()
        print(json.dumps(reply, default=str), flush=True)
    await hass.async_stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
