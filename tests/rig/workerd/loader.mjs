// Stands in for Cloudflare's Python loader, which cannot start offline: it boots the same
// interpreter series inside workerd, imports the bundle and forwards each handler to it.
import * as cloudflare from "cloudflare:workers";
import bundle from "./bundle.zip";
import encryptSource from "./encrypt.py";
import importRules from "./import_rules.py";
import lock from "./pyodide-lock.json";
import { INDEX_URL } from "./wasm-shims.mjs";

const ROOT = "/session/metadata";
const CALL = `
from workers import python_from_rpc, python_to_rpc
async def call(instance, name, *args):
    return python_to_rpc(await getattr(instance, name)(*map(python_from_rpc, args)))
call`;

const realNow = Date.now;
let clockOffset = 0;
Date.now = () => realNow() + clockOffset;

let booting;
const boot = () => {
  booting ??= load();
  return booting;
};

async function load() {
  const { loadPyodide } = await import("./pyodide.mjs");
  const { default: createPyodideModule } = await import("./pyodide.asm.mjs");
  const lockFileContents = JSON.parse(lock);
  const python = await loadPyodide({ indexURL: INDEX_URL, lockFileContents, createPyodideModule });
  python.registerJsModule("_cloudflare_compat_flags", { ...Cloudflare.compatibilityFlags });
  python.registerJsModule("_pyodide_entrypoint_helper", {
    cloudflareWorkersModule: cloudflare,
    doAnImport: (name) => import(name),
    patchWaitUntil() {},
  });
  python.unpackArchive(new Uint8Array(bundle), "zip", { extractDir: ROOT });
  python.FS.writeFile(`${ROOT}/import_rules.py`, importRules);
  python.runPython(
    `import sys; sys.dont_write_bytecode = True; sys.path += ["${ROOT}", "${ROOT}/python_modules"]`,
  );
  const importStrictly = python.pyimport("import_rules").import_strictly;
  return { python, importStrictly, entry: importStrictly("entry"), call: python.runPython(CALL) };
}

function bridge(Base, className, converted, raw) {
  class Bridge extends Base {}
  for (const method of [...converted, ...raw]) {
    Bridge.prototype[method] = async function (...args) {
      const { call, entry } = await boot();
      this.instance ??= entry[className](this.ctx, this.env);
      if (method === "fetch") return await call(this.instance, method, args[0]);
      if (converted.includes(method)) return await call(this.instance, method, ...args);
      // Production passes these their full arity, and no environment.
      return await this.instance[method](
        ...(className === "Default" ? [args[0], undefined, undefined] : args),
      );
    };
  }
  return Bridge;
}

const ticks = { begun: 0, ended: 0 };

function counted(tick) {
  ticks.begun += 1;
  return tick.finally(() => {
    ticks.ended += 1;
  });
}

const socketHandlers = ["webSocketMessage", "webSocketClose", "webSocketError"];

export class Hub extends bridge(
  cloudflare.DurableObject,
  "Hub",
  ["fetch", "run_cron", "route_mail", "receive_mail"],
  ["alarm", ...socketHandlers],
) {
  constructor(ctx, env) {
    super(ctx, env);
    // workerd's alarms keep real time, whatever the tests do to the clock that Python reads.
    const { storage } = ctx;
    const [get, set] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
    storage.setAlarm = (at) => set(Math.max(1, at - clockOffset));
    storage.getAlarm = async () => {
      const at = await get();
      return at === null ? null : at + clockOffset;
    };
  }

  async alarm(...args) {
    return counted(super.alarm(...args));
  }

  async run_cron() {
    return counted(super.run_cron());
  }

  async advance(ms) {
    const due = await this.ctx.storage.getAlarm();
    clockOffset += ms;
    if (due !== null) await this.ctx.storage.setAlarm(due);
  }
}

export default class extends bridge(
  cloudflare.WorkerEntrypoint,
  "Default",
  ["fetch"],
  ["scheduled", "email"],
) {
  async fetch(request) {
    const control = new URL(request.url).pathname.match(/^\/api\/__rig\/(\w+)$/)?.[1];
    if (!control) return super.fetch(request);
    if (control === "mail") return this.bigMail(request);
    return Response.json((await controls[control](await request.json(), this.env)) ?? null);
  }

  // Miniflare's own trigger stops at 1 MiB. This gives the handler the same kind of stream, at any size.
  async bigMail(request) {
    const { from, to, headers } = JSON.parse(request.headers.get("x-envelope"));
    const rawSize = Number(request.headers.get("content-length"));
    const verdict = {};
    const setReject = (rejected) => Object.assign(verdict, { rejected });
    await this.email({ from, to, headers: new Headers(headers), raw: request.body, rawSize, setReject });
    return Response.json(verdict);
  }
}

const controls = {
  advance: (seconds, env) => env.HUB.getByName("may").advance(Math.round(seconds * 1000)),
  lose_file: (key, env) => env.FILES.delete(key),
  break_storage(isBroken, env) {
    delete env.FILES.put;
    if (isBroken) env.FILES.put = () => Promise.reject(new Error("sample outage"));
  },
  ticks: () => Object.values(ticks),
  now: () => Date.now() / 1000,
  heap: async () => (await boot()).python._module.HEAP8.length,
  async encrypt(values) {
    const { python } = await boot();
    const crypto = python.pyimport("may_worker.cloudflare.web").WebCrypto();
    return await python.runPython(`${encryptSource}\nrun`)(crypto, ...values);
  },
  async sql(statements, env) {
    const results = await env.DB.batch(statements.map((sql) => env.DB.prepare(sql)));
    return results.at(-1).results;
  },
  async import({ name, source }) {
    const { python, importStrictly } = await boot();
    python.FS.writeFile(`${ROOT}/${name}.py`, source);
    try {
      importStrictly(name);
      return "imported";
    } catch (error) {
      return error.message;
    }
  },
};
