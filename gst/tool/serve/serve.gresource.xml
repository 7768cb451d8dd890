<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/faceident/serve">
    <file>openapi.yaml</file>
    <file>api.js</file>
    <file>app.js</file>
    <file>cameras.js</file>
    <file>dialogs.js</file>
    <file>dom.js</file>
    <file>enrol.js</file>
    <file>format.js</file>
    <file>icon.svg</file>
    <file>index.html</file>
    <file>list.js</file>
    <file>login.html</file>
    <file>people.js</file>
    <file>person.js</file>
    <file>strangers.js</file>
    <file>style.css</file>
    <file>toasts.js</file>
    <file>visit.js</file>
    <file>visits.js</file>
    <file>welcome.js</file>
    <file>zones.js</file>
  </gresource>
</gresources>
