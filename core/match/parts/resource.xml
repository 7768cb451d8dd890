<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/faceident">
    <file>parts.model</file>
  </gresource>
</gresources>
