import { randomUUID } from "node:crypto";
import { type DynamoDBClient, GetItemCommand, PutItemCommand, paginateQuery } from "@aws-sdk/client-dynamodb";
import { z } from "zod";
import { shardPath } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { retryRaces } from "./failures.ts";

/** Values are kept as JSON text, so that they come back exactly as the directory store returns them. */
const Item = z.object({ value: z.object({ S: z.string() }), revision: z.object({ S: z.string() }).optional() });
type Item = z.infer<typeof Item>;

const contentOf = (item: Item): unknown => JSON.parse(item.value.S);

/** The half of the store that lives in DynamoDB. Each collection and each shard has a partition of its own. */
export function tableStore(client: DynamoDBClient, TableName: string): Pick<Store, "records" | "verdicts"> {
  const recordKey = (collection: string, id: string) => ({ pk: { S: `records/${collection}` }, sk: { S: id } });

  async function readRecord(collection: string, id: string): Promise<Item | undefined> {
    const Key = recordKey(collection, id);
    return Item.optional().parse(
      (await client.send(new GetItemCommand({ TableName, Key, ConsistentRead: true }))).Item,
    );
  }

  /** Fails unless the record is still as `seen`, or already holds this very write, whose first reply was lost. */
  async function replaceRecord(collection: string, id: string, seen: Item | undefined, text: string): Promise<void> {
    const revision = { S: randomUUID() };
    await client.send(
      new PutItemCommand({
        TableName,
        Item: { ...recordKey(collection, id), value: { S: text }, revision },
        ConditionExpression: "attribute_not_exists(pk) OR revision IN (:seen, :mine)",
        ExpressionAttributeValues: { ":seen": seen?.revision ?? revision, ":mine": revision },
      }),
    );
  }

  async function readPartition(pk: string): Promise<unknown[]> {
    const pages = paginateQuery(
      { client },
      {
        TableName,
        KeyConditionExpression: "pk = :pk",
        ExpressionAttributeValues: { ":pk": { S: pk } },
        ConsistentRead: true,
      },
    );
    const values: unknown[] = [];
    for await (const page of pages) for (const item of page.Items ?? []) values.push(contentOf(Item.parse(item)));
    return values;
  }

  return {
    records: {
      async get(collection, id, schema) {
        const item = await readRecord(collection, id);
        return item && schema.parse(contentOf(item));
      },
      update: (collection, id, schema, change) =>
        retryRaces("ConditionalCheckFailedException", async () => {
          const seen = await readRecord(collection, id);
          const next = change(seen && schema.parse(contentOf(seen)));
          const text = JSON.stringify(next);
          if (text !== seen?.value.S) await replaceRecord(collection, id, seen, text);
          return next;
        }),
      list: async (collection, schema) =>
        (await readPartition(`records/${collection}`)).map((value) => schema.parse(value)),
    },
    verdicts(shard) {
      const pk = `verdicts/${shardPath(shard)}`;
      return {
        all: () => readPartition(pk),
        async put(verdict) {
          const sk = String(verdict.row).padStart(8, "0");
          const Item = { pk: { S: pk }, sk: { S: sk }, value: { S: JSON.stringify(verdict) } };
          await client.send(new PutItemCommand({ TableName, Item }));
        },
        close() {},
      };
    },
  };
}
