// Downloads pairs of ordinary releases, and lists them for the code crate's count of flags.
// docs/development/testing.md has the method.

import fs from "node:fs";
import path from "node:path";
import { CACHE, release } from "../warnings/releases.js";

// Most of these ship their tests. The rules were tuned on the first set only.
const RELEASES = {
  tuning: `
    npm fastify 4.25.0 4.27.0
    npm node-gyp 10.0.1 10.1.0
    npm qs 6.11.0 6.13.0
    npm cordova-android 11.0.0 12.0.1
    npm nan 2.17.0 2.20.0
    pypi flask 2.3.3 3.0.3
    pypi mkdocs 1.5.3 1.6.0
    pypi jsonschema 4.17.3 4.22.0
    pypi joblib 1.2.0 1.4.2
    crate itertools 0.11.0 0.13.0
    crate bytes 1.4.0 1.7.1
    npm pino 8.14.0 9.3.0
    npm undici 6.6.0 6.18.0
    npm ajv 8.12.0 8.16.0
    npm tape 5.6.0 5.8.1
    npm cordova-plugin-file 7.0.0 8.1.0
    npm node-addon-api 6.0.0 8.0.0
    npm edge-js 19.3.0 21.7.4
    npm bats 1.9.0 1.11.0
    pypi requests 2.31.0 2.32.3
    pypi tornado 6.2 6.4.1
    pypi networkx 3.2 3.3
    pypi rich 13.5.0 13.7.1
    pypi toolz 0.11.2 1.0.0
    pypi sphinx 7.2.6 7.3.7
    crate indexmap 2.0.0 2.5.0
    crate anyhow 1.0.70 1.0.86
    crate semver 1.0.14 1.0.23
    crate cc 1.0.79 1.0.99
    npm koa 2.13.4 2.15.3
    npm commander 11.0.0 12.1.0
    npm ws 8.13.0 8.18.0
    npm light-my-request 5.8.0 5.13.0
    npm fast-json-stringify 5.7.0 5.16.0
    npm sonic-boom 3.3.0 4.0.1
    npm mocha 10.2.0 10.6.0
    npm rxjs 7.5.7 7.8.1
    npm cordova-plugin-inappbrowser 5.0.0 6.0.0
    npm sqlite3 5.1.4 5.1.7
    pypi jinja2 3.1.2 3.1.4
    pypi httpx 0.24.1 0.27.0
    pypi attrs 22.2.0 23.2.0
    pypi traitlets 5.9.0 5.14.3
    pypi psutil 5.9.5 5.9.8
    pypi dask 2024.1.0 2024.2.1
    pypi starlette 0.32.0 0.37.2
    pypi numpydoc 1.5.0 1.7.0
    crate thiserror 1.0.40 1.0.63
    crate once_cell 1.16.0 1.19.0
    crate url 2.3.1 2.5.2
    crate http 0.2.9 0.2.12
    crate itoa 1.0.1 1.0.11
    crate csv 1.1.6 1.3.0
    npm yargs 17.5.1 17.7.2
    npm pino-pretty 10.0.0 11.2.1
    npm thread-stream 2.3.0 3.1.0
    npm fastify-plugin 4.0.0 4.5.1
    npm fast-uri 2.1.0 2.4.0
    npm postcss 8.4.21 8.4.40
    npm semver 7.3.8 7.6.3
    npm mongoose 8.1.0 8.3.0
    npm cordova-plugin-media 6.1.0 7.0.0
    npm better-sqlite3 9.0.0 11.1.2
    pypi urllib3 2.0.7 2.2.2
    pypi uvicorn 0.24.0 0.30.3
    pypi marshmallow 3.19.0 3.21.3
    pypi pyflakes 3.0.1 3.2.0
    pypi nbconvert 7.11.0 7.14.0
    pypi xarray 2024.2.0 2024.3.0
    pypi parso 0.8.2 0.8.4
    pypi zope.interface 6.0 6.1
    pypi jupyter-core 5.3.0 5.7.2
    crate log 0.4.17 0.4.22
    crate base64 0.21.0 0.22.1
    crate arrayvec 0.7.2 0.7.6
    crate either 1.8.0 1.13.0
    crate slab 0.4.6 0.4.9
    crate serde_json 1.0.100 1.0.120`,
  "held-out": `
    npm fastify-cli 5.7.0 6.2.1
    npm pino-http 8.3.0 10.2.0
    npm secure-json-parse 2.4.0 2.7.0
    npm minimist 1.2.6 1.2.8
    npm stylelint 15.10.0 15.11.0
    npm knex 3.0.1 3.1.0
    npm zod 3.22.0 3.23.8
    npm immer 10.0.2 10.1.1
    npm cordova-plugin-geolocation 4.1.0 5.0.0
    npm nodemailer 6.9.1 6.9.14
    pypi anyio 4.0.0 4.4.0
    pypi packaging 23.1 24.1
    pypi alembic 1.12.0 1.13.2
    pypi jupyter-client 8.3.0 8.6.2
    pypi partd 1.3.0 1.4.2
    pypi referencing 0.30.0 0.35.1
    pypi zarr 2.16.0 2.18.2
    pypi testtools 2.6.0 2.7.2
    pypi tqdm 4.65.0 4.66.4
    crate bitflags 2.3.3 2.6.0
    crate uuid 1.4.0 1.10.0
    crate fastrand 2.0.0 2.1.0
    crate glob 0.3.0 0.3.1
    crate ryu 1.0.12 1.0.18
    crate quote 1.0.26 1.0.36`,
};

const rows = Object.entries(RELEASES).flatMap(([set, rows]) =>
  rows
    .trim()
    .split("\n")
    .map((row) => {
      const [registry, name, ...versions] = row.trim().split(" ");
      const [old, next] = versions.map((version) => release(registry, name, version));
      return { set, name, old, new: next };
    }),
);
fs.writeFileSync(path.join(CACHE, "flags.json"), JSON.stringify(rows));
