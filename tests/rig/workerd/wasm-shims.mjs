// workerd has no files and compiles no code at run time. Pyodide needs both, so before it loads,
// both are routed to bundled modules and to Miniflare's eval binding.
import { env } from "cloudflare:workers";
import interpreter from "./pyodide.asm.wasm";
import stdlib from "./python_stdlib.zip";

export const INDEX_URL = "https://pyodide.invalid/";

const { Module, Instance } = WebAssembly;
const compile = (source) => (source instanceof Module ? source : env.UNSAFE_EVAL.newWasmModule(source));
const instantiate = (module, imports) => ({ module, instance: new Instance(module, imports) });

WebAssembly.Module = new Proxy(Module, { construct: (_, [source]) => compile(source) });
WebAssembly.compile = async (source) => compile(source);
WebAssembly.instantiate = async (source, imports) =>
  source instanceof Module ? new Instance(source, imports) : instantiate(compile(source), imports);
WebAssembly.instantiateStreaming = async (_, imports) => instantiate(interpreter, imports);

Object.assign(globalThis, {
  eval: (source) => env.UNSAFE_EVAL.eval(source),
  location: INDEX_URL,
  process: undefined, // Or Pyodide takes this for Node.
});

const realFetch = globalThis.fetch;
globalThis.fetch = async (url, init) =>
  String(url).startsWith(INDEX_URL)
    ? new Response(String(url).endsWith(".zip") ? stdlib : "")
    : realFetch(url, init);
