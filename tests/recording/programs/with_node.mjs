// OpenAI's SDK for Node, with its own tool loop, streamed.
import { appendFileSync, mkdirSync } from "node:fs";
import OpenAI from "openai";

const client = new OpenAI();
const tool = (name, run) => ({
  type: "function",
  function: { name, description: name, function: run, parse: JSON.parse, parameters: { type: "object" } },
});
const agent = (system, task, ...tools) =>
  client.chat.completions
    .runTools({ model: "gpt-4o", stream: true, tools, messages: [{ role: "system", content: system }, { role: "user", content: task }] })
    .finalContent();

const lookupOrder = tool("lookup_order", ({ order }) => `Order ${order}: a kettle, total 357.5 EUR.`);
const issueRefund = tool("issue_refund", ({ order, amount }) => {
  mkdirSync("data", { recursive: true });
  appendFileSync("data/refunds.txt", `${order} ${amount}\n`);
  return "Paid.";
});
const askOrders = tool("ask_orders", ({ brief }) => agent("You are orders. Say what to refund.", brief, lookupOrder));
const askRefunds = tool("ask_refunds", ({ brief }) => agent("You are refunds. Pay what you are asked to.", brief, issueRefund));

console.log(await agent("You are desk. Pass requests on.", "Please refund order A-5541.", askOrders, askRefunds));
