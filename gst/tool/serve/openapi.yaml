openapi: 3.1.0
info:
  title: faceident serve
  version: "1"
  license: {name: LGPL-2.1-or-later, identifier: LGPL-2.1-or-later}
  description: |
    The API behind the page. Every request needs the token.

    A list comes a page at a time: pass its `next` as `cursor`, with the same filters, until that is
    null. Times are ISO 8601. A parameter that is not listed here is refused. Replies may gain
    members in later releases.
security:
  - token: []

paths:
  /api/status:
    get:
      summary: What this service has
      responses:
        "200":
          description: The service.
          content:
            application/json:
              schema:
                type: object
                required: [version, configuration, history, writable, people, cameras]
                properties:
                  version: {type: string}
                  configuration: {type: string, description: The path of its file.}
                  history: {type: boolean, description: Whether visits are kept.}
                  writable: {type: boolean, description: Whether the gallery can be changed.}
                  people: {type: integer}
                  cameras: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/events:
    get:
      summary: Live events
      description: |
        Server-sent events, from now on; none is ever replayed.

        | event | data | when |
        |---|---|---|
        | `face` | a FaceEvent | a camera raises one |
        | `visit` | a Visit | one is stored, by anyone; of over 500 at once, the newest |
        | `history` | `{}` | the history has changed in any way |
        | `people` | `{}` | the gallery has |
        | `cameras` | `{}` | a camera's state or zones have, or the list of cameras |
      responses:
        "200":
          description: A stream without an end.
          content: {text/event-stream: {}}
        default: {$ref: "#/components/responses/Error"}

  /api/openapi.yaml:
    get:
      summary: This file
      responses:
        "200":
          description: This file.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Error"}

  /api/visits:
    get:
      summary: Visits, the newest first
      description: Those of ignored groups are left out, unless `name` or `group` is given.
      parameters:
        - {name: name, in: query, schema: {type: string}, description: Of a person in the gallery.}
        - {name: group, in: query, schema: {type: integer, minimum: 1}}
        - {name: source, in: query, schema: {type: string}, description: A camera or a video.}
        - name: since
          in: query
          schema: {type: string}
          description: A date or a time, in the service's zone unless it gives one.
        - {name: until, in: query, schema: {type: string}, description: Likewise; not included.}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Visits"}
        default: {$ref: "#/components/responses/Error"}

  /api/visits/{visit}:
    parameters: [$ref: "#/components/parameters/visit"]
    get:
      summary: One visit
      responses:
        "200":
          description: The visit.
          content: {application/json: {schema: {$ref: "#/components/schemas/Visit"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Erase a visit, for good
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        default: {$ref: "#/components/responses/Error"}

  /api/visits/{visit}/portrait:
    parameters: [$ref: "#/components/parameters/visit"]
    get:
      summary: The best portrait of a visit
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        default: {$ref: "#/components/responses/Error"}

  /api/visits/{visit}/video:
    parameters: [$ref: "#/components/parameters/visit"]
    get:
      summary: The indexed video that a visit is from
      description: The whole file, or one `Range` of it. The visit's `start` says where to play from.
      responses:
        "200":
          description: The file.
          content: {video/*: {}, application/octet-stream: {}}
        "206":
          description: The range.
          content: {video/*: {}, application/octet-stream: {}}
        "416": {description: The range is outside the file.}
        default: {$ref: "#/components/responses/Error"}

  /api/visits/{visit}/name:
    parameters: [$ref: "#/components/parameters/visit"]
    post:
      summary: This is…
      description: |
        Names the visit, and enrols its portraits if they are good enough, so that cameras learn
        from it. For a new person they must be.
      requestBody: {$ref: "#/components/requestBodies/Name"}
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/visits/{visit}/reject:
    parameters: [$ref: "#/components/parameters/visit"]
    post:
      summary: Not this person
      description: The visit loses its name and leaves its group, and so do later visits like it.
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/sources:
    get:
      summary: The cameras and videos that have visits, the cameras first
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [sources, next]
                properties:
                  sources: {type: array, items: {type: string}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups:
    get:
      summary: Groups of visits that are one person, the most often seen first
      parameters:
        - name: which
          in: query
          schema: {enum: [all, strangers, ignored], default: all}
          description: The first two leave out the ignored ones.
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [groups, next]
                properties:
                  groups: {type: array, items: {$ref: "#/components/schemas/Group"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups/{group}:
    parameters: [$ref: "#/components/parameters/group"]
    get:
      summary: One group
      responses:
        "200":
          description: The group.
          content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Erase a group's visits, for good
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups/{group}/name:
    parameters: [$ref: "#/components/parameters/group"]
    post:
      summary: Name a group, or add it to someone
      description: Enrols its few best and most different portraits.
      requestBody: {$ref: "#/components/requestBodies/Name"}
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups/{group}/merge:
    parameters: [$ref: "#/components/parameters/group"]
    post:
      summary: Move a group's visits into another group
      requestBody: {$ref: "#/components/requestBodies/Into"}
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups/{group}/split:
    parameters: [$ref: "#/components/parameters/group"]
    post:
      summary: Move some of a group's visits to a new group, which never joins it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [visits]
              properties:
                visits: {type: array, items: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups/{group}/ignore:
    parameters: [$ref: "#/components/parameters/group"]
    post:
      summary: Leave a group, such as a poster's, out of listings
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/groups/{group}/unignore:
    parameters: [$ref: "#/components/parameters/group"]
    post:
      summary: Bring an ignored group back
      responses:
        "200": {$ref: "#/components/responses/Change"}
        default: {$ref: "#/components/responses/Error"}

  /api/undo:
    post:
      summary: Take back a correction, and remove the photos that it enrolled
      requestBody:
        required: true
        description: The correction's reply, as it came.
        content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}
      responses:
        "204": {description: Undone.}
        default: {$ref: "#/components/responses/Error"}

  /api/people:
    get:
      summary: The gallery's people, by name
      parameters:
        - {name: name, in: query, schema: {type: string}, description: The whole name.}
        - name: search
          in: query
          schema: {type: string}
          description: Part of a name, or the beginnings of its words in any case.
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [people, next]
                properties:
                  people: {type: array, items: {$ref: "#/components/schemas/Person"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Enrol a photo, for a new person or one whom the gallery has
      parameters:
        - {name: name, in: query, required: true, schema: {type: string}}
        - name: face
          in: query
          schema: {type: integer, minimum: 1}
          description: As `/api/faces` numbers them. By default, the plainly dominant one.
      requestBody: {$ref: "#/components/requestBodies/Photo"}
      responses:
        "200":
          description: The photo, and whose it is.
          content: {application/json: {schema: {$ref: "#/components/schemas/Entry"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/people/{person}:
    parameters: [$ref: "#/components/parameters/person"]
    patch:
      summary: Rename a person
      requestBody: {$ref: "#/components/requestBodies/Name"}
      responses:
        "204": {description: Renamed.}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Erase a person and their visits, for good
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        default: {$ref: "#/components/responses/Error"}

  /api/people/{person}/merge:
    parameters: [$ref: "#/components/parameters/person"]
    post:
      summary: Give a person's photos, and so their visits, to another
      requestBody: {$ref: "#/components/requestBodies/Into"}
      responses:
        "204": {description: Merged.}
        default: {$ref: "#/components/responses/Error"}

  /api/last-seen:
    get:
      summary: The last visit of each person who has one, the newest first
      description: This searches the history for everyone. For one, ask for their visits.
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Visits"}
        default: {$ref: "#/components/responses/Error"}

  /api/photos/{photo}:
    parameters: [$ref: "#/components/parameters/photo"]
    delete:
      summary: Drop a photo, unless it is its person's last
      responses:
        "204": {description: Dropped.}
        default: {$ref: "#/components/responses/Error"}

  /api/photos/{photo}/portrait:
    parameters: [$ref: "#/components/parameters/photo"]
    get:
      summary: The face that the gallery has of a photo
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        default: {$ref: "#/components/responses/Error"}

  /api/faces:
    post:
      summary: Find and name the faces in a photo, keeping nothing
      requestBody: {$ref: "#/components/requestBodies/Photo"}
      responses:
        "200":
          description: From left to right.
          content:
            application/json:
              schema:
                type: object
                required: [faces]
                properties:
                  faces:
                    type: array
                    items:
                      type: object
                      required: [face, status, name, picture]
                      properties:
                        face: {type: integer, minimum: 1}
                        status: {$ref: "#/components/schemas/FaceStatus"}
                        name: {type: [string, "null"]}
                        picture: {$ref: "#/components/schemas/DataUrl"}
        default: {$ref: "#/components/responses/Error"}

  /api/findings:
    get:
      summary: Look at every photo, as `faceident check` does
      responses:
        "200":
          description: What was found.
          content:
            application/json:
              schema:
                type: object
                required: [findings]
                properties:
                  findings:
                    type: array
                    items:
                      type: object
                      required: [finding, message]
                      properties:
                        finding: {enum: [damage, poor-photo, odd-photo, same-person]}
                        message: {type: string}
                        file: {type: string}
                        id: {type: [integer, "null"]}
                        name: {type: [string, "null"]}
                        photo: {type: [integer, "null"]}
                        other: {$ref: "#/components/schemas/Entry"}
        default: {$ref: "#/components/responses/Error"}

  /api/cameras:
    get:
      summary: The cameras, in the configuration's order
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [cameras, next]
                properties:
                  cameras: {type: array, items: {$ref: "#/components/schemas/Camera"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}

  /api/cameras/{camera}/frame:
    parameters: [$ref: "#/components/parameters/camera"]
    get:
      summary: A recent frame, with its faces
      description: It is at most 10 s old, and at most half a second while someone keeps asking.
      responses:
        "200":
          description: The frame, upright and at most 800 pixels a side.
          content:
            application/json:
              schema:
                type: object
                required: [time, faces, picture]
                properties:
                  time: {type: string, format: date-time}
                  picture: {$ref: "#/components/schemas/DataUrl"}
                  faces:
                    type: array
                    items:
                      type: object
                      required: [box, status, name]
                      properties:
                        box:
                          type: array
                          items: {type: number}
                          minItems: 4
                          maxItems: 4
                          description: x, y, width and height, in fractions of the picture.
                        status: {$ref: "#/components/schemas/FaceStatus"}
                        name: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Error"}

  /api/cameras/{camera}/frame.jpg:
    parameters: [$ref: "#/components/parameters/camera"]
    get:
      summary: That frame alone
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        default: {$ref: "#/components/responses/Error"}

  /api/cameras/{camera}/zones:
    parameters: [$ref: "#/components/parameters/camera"]
    put:
      summary: Set a camera's zones, and write them into the configuration
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [zones]
              properties:
                zones: {$ref: "#/components/schemas/Zones"}
      responses:
        "200":
          description: The camera.
          content: {application/json: {schema: {$ref: "#/components/schemas/Camera"}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The first line of `token-file`. The page has a cookie instead.

  parameters:
    visit: {name: visit, in: path, required: true, schema: {type: string, format: uuid}}
    group: {name: group, in: path, required: true, schema: {type: integer, minimum: 1}}
    person: {name: person, in: path, required: true, schema: {type: integer, minimum: 1}}
    photo: {name: photo, in: path, required: true, schema: {type: integer, minimum: 1}}
    camera: {name: camera, in: path, required: true, schema: {type: string}}
    cursor: {name: cursor, in: query, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}

  requestBodies:
    Name:
      required: true
      content:
        application/json:
          schema: {type: object, required: [name], properties: {name: {type: string}}}
    Into:
      required: true
      content:
        application/json:
          schema: {type: object, required: [into], properties: {into: {type: integer, minimum: 1}}}
    Photo:
      required: true
      description: The bytes of a picture file, up to 50 MB. Its type is read from them.
      content: {image/*: {}}

  responses:
    Error:
      description: |
        | status | cause |
        |---|---|
        | 400 | a parameter, a name or the body is wrong |
        | 401 | the token is missing or wrong |
        | 403 | the cookie came from another site's page |
        | 404, 405 | no such thing, or no such method |
        | 409 | the gallery or the configuration cannot be changed so |
        | 413 | the body is past 50 MB for a photo, or 1 MB for JSON |
        | 422 | the photo cannot be read, or has no face that will do |
        | 429 | over 20 wrong tokens came from this address within a minute |
        | 500 | the gallery or the history cannot be read or written |
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
    Visits:
      description: A page.
      content:
        application/json:
          schema:
            type: object
            required: [visits, next]
            properties:
              visits: {type: array, items: {$ref: "#/components/schemas/Visit"}}
              next: {$ref: "#/components/schemas/Next"}
    Picture:
      description: A picture.
      content: {image/jpeg: {}}
    Change:
      description: Done. Send this to `/api/undo` to take it back.
      content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}
    Erased:
      description: How many visits were erased.
      content:
        application/json:
          schema: {type: object, required: [visits], properties: {visits: {type: integer}}}

  schemas:
    Next: {type: [string, "null"], description: The cursor of the next page.}
    FaceStatus: {enum: [known, unknown, uncertain]}
    DataUrl: {type: string, pattern: "^data:image/jpeg;base64,"}
    Zones:
      type: string
      description: Polygons in fractions of the upright picture. Empty for all of it.
      examples: ["0,0 0.5,0 0.5,1; 0.6,0 1,0 1,1"]

    Visit:
      type: object
      description: As `faceident visits --json` prints it, and the last four.
      required:
        [visit, source, start, end, time, status, name, score, group, date, portrait, video, corrected]
      properties:
        visit: {type: string, format: uuid}
        source: {type: string, description: A camera's name or a file's path.}
        start: {type: [number, "null"], description: Seconds of stream time.}
        end: {type: [number, "null"]}
        time: {type: [string, "null"], format: date-time, description: Null for a file.}
        status: {$ref: "#/components/schemas/FaceStatus"}
        name: {type: [string, "null"]}
        score: {type: [number, "null"]}
        group: {type: [integer, "null"], description: Null if it is too poor to compare.}
        date: {type: string, format: date-time, description: "`time`, or when its file was made."}
        portrait: {type: boolean, description: Whether it has one.}
        video: {type: boolean, description: Whether it is from an indexed file.}
        corrected: {type: boolean, description: "A user has said who it is, or is not."}

    Group:
      type: object
      required: [group, name, visits, sources, first, last, best, ignored]
      properties:
        group: {type: integer}
        name: {type: [string, "null"]}
        visits: {type: integer}
        sources: {type: integer}
        first: {type: string, format: date-time}
        last: {type: string, format: date-time}
        best: {type: string, format: uuid, description: The visit that shows the face best.}
        ignored: {type: boolean}

    Change:
      type: object
      required: [correction, photos]
      properties:
        correction: {type: integer, minimum: 1}
        photos: {type: array, items: {type: integer}, description: Those that it enrolled.}

    Person:
      type: object
      required: [id, name, photos]
      properties:
        id: {type: [integer, "null"], description: Null in a folder.}
        name: {type: string}
        photos:
          type: array
          minItems: 1
          items:
            type: object
            required: [id, file]
            properties:
              id: {type: integer}
              file: {type: string, description: Where it came from.}

    Entry:
      type: object
      required: [file, id, name, photo]
      properties:
        file: {type: string}
        id: {type: [integer, "null"], description: The person's.}
        name: {type: [string, "null"]}
        photo: {type: [integer, "null"]}

    FaceEvent:
      type: object
      description: As `faceidentlog` writes it.
      required: [event, source, visit, pts, time, face]
      properties:
        event: {enum: [appeared, identified, stranger, left]}
        source: {type: string}
        visit: {type: string, format: uuid}
        pts: {type: [number, "null"]}
        time: {type: [string, "null"], format: date-time}
        face: {type: object}

    Camera:
      type: object
      required: [name, state, reason, fps, delay, zones, in_view]
      properties:
        name: {type: string}
        state:
          enum: [connecting, online, offline, ended]
          description: An `offline` camera is being tried again. A file has `ended`.
        reason: {type: [string, "null"], description: Why it is offline or ended early.}
        fps: {type: number, description: Frames a second over the last two.}
        delay: {type: number, description: Seconds from a frame's arrival to its results.}
        zones: {$ref: "#/components/schemas/Zones"}
        in_view:
          type: array
          items: {$ref: "#/components/schemas/FaceEvent"}
          description: The last event of each visit that is under way.
