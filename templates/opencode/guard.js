// Ambu's OpenCode plugin. It holds no rules: it asks Ambu before each model request and each tool call.
import { rm, writeFile } from "node:fs/promises"
import { connect } from "node:net"
import { createInterface } from "node:readline"

const HEARTBEAT_MS = 200
const MALFORMED = /"finishReason":\s*"MALFORMED_FUNCTION_CALL"/
const PLACEHOLDER = `ambu-briefing-${crypto.randomUUID()}`
// These replace OpenCode's tool descriptions, most of which is about pull requests, subagents and to-do lists.
const DESCRIPTIONS = {
  bash:
    "Run a shell command in the workspace, or in `workdir`. It has no terminal and no input, and is ended " +
    "after `timeout` ms (default 120000). Long output is cut, and saved to a file that you can grep. Use the " +
    "file tools to read, search and edit.",
  read:
    "Read a file, or list a folder. Each line comes as `N: text`. It gives up to 2000 lines; use `offset` and" +
    " `limit` for others.",
  edit:
    "Replace `oldString` with `newString` in a file. `oldString` must match exactly, indentation included and" +
    " without the `N: ` prefix, and only once unless `replaceAll` is set.",
  write: "Create a file, or replace all of one. Prefer `edit` for a file that exists.",
  grep: "Search file contents by regular expression. Gives paths, line numbers and the matching lines.",
  glob: "Find files by a glob such as `src/**/*.py`.",
}

// Read once: OpenCode may import a plugin more than once, and the agent's shell must not see the plan.
const plan = (globalThis.ambuPlan ??= JSON.parse(process.env._AMBU_PLAN))
delete process.env._AMBU_PLAN

function openLink() {
  const socket = connect({ host: "127.0.0.1", port: plan.port, noDelay: true })
  const waiting = new Map()
  let lastId = 0
  // With no supervisor, nothing may run.
  for (const ending of ["close", "error"]) socket.on(ending, () => process.kill(process.pid, "SIGKILL"))
  createInterface({ input: socket }).on("line", (line) => {
    const { id, ...reply } = JSON.parse(line)
    waiting.get(id)(reply)
    waiting.delete(id)
  })
  const tell = (message) => socket.write(JSON.stringify(message) + "\n")
  const ask = (message) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve)
      tell({ ...message, id: lastId })
    })
  socket.write(plan.token + "\n")
  let lastHeartbeat = 0
  const heartbeat = () => {
    if (Date.now() - lastHeartbeat < HEARTBEAT_MS) return
    lastHeartbeat = Date.now()
    tell({ type: "streaming" })
  }
  watchResponses(tell, heartbeat)
  return { tell, ask, heartbeat }
}

function assign(environment, values) {
  for (const [name, value] of Object.entries(values)) {
    if (value === null) delete environment[name]
    else environment[name] = value
  }
}

// OpenCode's events leave out a stream's keep-alives, and the status and headers of a response that it retries.
function watchResponses(tell, heartbeat) {
  const plainFetch = globalThis.fetch

  const relay = (chunk, stream) => {
    heartbeat()
    // Gemini's malformed call would end the conversation. After a reason that OpenCode does not know, it asks again.
    const bytes = Buffer.from(chunk).toString("latin1")
    stream.enqueue(MALFORMED.test(bytes) ? Buffer.from(bytes.replace(MALFORMED, '"finishReason":"OTHER"'), "latin1") : chunk)
  }

  const failed = async (response) => {
    const { status, statusText } = response
    const headers = new Headers(response.headers)
    const body = await response.text()
    // Gemini names its wait in the body, where OpenCode does not look.
    const delay = body.match(/"retryDelay":\s*"([\d.]+)s"/)
    if (delay && !headers.has("retry-after")) headers.set("retry-after", delay[1])
    tell({ type: "failed_response", status, namesWait: headers.has("retry-after") || headers.has("retry-after-ms") })
    return new Response(body, { status, statusText, headers })
  }

  const watched = async (input, init) => {
    const response = await plainFetch(input, init)
    if ((init?.method ?? input?.method) !== "POST") return response
    if (response.status === 429 || response.status >= 500) return failed(response)
    if (!response.body || !/event-?stream/.test(response.headers.get("content-type"))) return response
    return new Response(response.body.pipeThrough(new TransformStream({ transform: relay })), response)
  }
  globalThis.fetch = Object.assign(watched, plainFetch)
}

export const AmbuGuard = async () => {
  const { tell, ask, heartbeat } = (globalThis.ambuLink ??= openLink())
  let orders
  const filteredErrors = new Map()

  return {
    config: async (config) => {
      assign(process.env, plan.restore)
      await Promise.allSettled(plan.remove.map((file) => rm(file)))
      // An organisation's rules are known only here, after OpenCode has fetched them.
      const resolved = { permission: config.permission ?? {}, mcp: config.mcp ?? {} }
      const { definition, servers } = plan.grants ?? (await ask({ type: "config", config: resolved }))
      config.disabled_providers = [...(config.disabled_providers ?? []), ...plan.disabled]
      config.shell = plan.shell ?? config.shell
      // The agent has no tools until this line, and no prompt until the last one.
      config.agent[plan.agent] = definition
      config.default_agent = plan.agent
      for (const [name, server] of Object.entries(config.mcp ?? {})) {
        if (!servers.includes(name)) server.enabled = false
      }
      await writeFile(plan.stdin, PLACEHOLDER)
    },

    "tool.definition": async ({ toolID }, tool) => {
      tool.description = DESCRIPTIONS[toolID] ?? tool.description
    },

    // OpenCode waits here, fully started and having sent nothing, until the round has a briefing.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const { agent, model } = messages[0]?.info ?? {}
      orders ??= ask({ type: "ready", agent, model: `${model?.providerID}/${model?.modelID}` })
      const { briefing } = await orders
      const parts = messages.flatMap((message) => message.parts)
      const prompt = parts.find((part) => part.text?.includes(PLACEHOLDER))
      if (prompt) prompt.text = prompt.text.split(PLACEHOLDER).join(briefing)
      // A long conversation is replaced by its summary, and the task must outlive that.
      else messages.find(({ info }) => info.role === "user")?.parts.unshift({ type: "text", text: briefing })
      // A failed call's message does not pass through "tool.execute.after".
      for (const { id, tool, callID, state } of parts) {
        if (typeof state?.error !== "string") continue
        const failure = { type: "failure", tool, call: callID, args: state.input, output: state.error }
        if (!filteredErrors.has(id)) filteredErrors.set(id, (await ask(failure)).output)
        state.error = filteredErrors.get(id)
      }
    },

    "chat.params": async ({ model }, params) => {
      await ask({
        type: "request",
        model: `${model.providerID}/${model.id}`,
        priced: Boolean(model.cost?.input || model.cost?.output),
        outputTokens: params.maxOutputTokens,
        outputLimit: model.limit?.output,
      })
    },

    "tool.execute.before": async ({ tool, callID }, { args }) => {
      const { refusal } = await ask({ type: "tool", tool, call: callID, args })
      if (refusal) throw new Error(refusal)
    },

    "tool.execute.after": async ({ tool, callID, args }, result) => {
      const call = { type: "output", tool, call: callID, args, saved: result.metadata?.outputPath }
      const shown = async (output) => (await ask({ ...call, output })).output
      if (!result.content) return void (result.output = await shown(result.output ?? ""))
      // An MCP tool's result is a list, whose texts OpenCode joins in this way.
      const textOf = (item) => (item.resource ?? item).text
      const text = await shown(result.content.map(textOf).filter(Boolean).join("\n\n"))
      result.content = [{ type: "text", text }, ...result.content.filter((item) => !textOf(item))]
    },

    "shell.env": async (_, shell) => {
      for (const [name, value] of Object.entries((await orders).environment)) shell.env[name] = value ?? undefined
    },

    event: async ({ event }) => {
      if (event.type === "session.status" && event.properties.status.type === "retry") {
        tell({ ...event.properties.status, type: "retry" })
      } else if (event.type === "message.part.updated" && event.properties.part.state?.status === "pending") {
        tell({ type: "composing" })
      } else if (event.type === "session.idle") {
        tell({ type: "idle" })
      } else if (event.type === "message.part.delta") {
        heartbeat()
      }
    },
  }
}
