import { randomUUID } from "node:crypto";
import {
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
} from "@aws-sdk/client-dynamodb";
import pMap from "p-map";
import { z } from "zod";
import { shardPath } from "../store/keys.ts";
import { seal, soundOnly, unseal } from "../store/seal.ts";
import type { Store } from "../store/store.ts";
import { retryRaces } from "./failures.ts";

const Text = z.object({ S: z.string() });

/** Values are kept as JSON text, so that they come back exactly as the directory store returns them. */
const Item = z.object({ pk: Text, sk: Text, value: Text.catch({ S: "" }), revision: Text.optional() });
type Item = z.infer<typeof Item>;

type Key = Pick<Item, "pk" | "sk">;

const placeOf = ({ pk, sk }: Key): string => `${pk.S}/${sk.S}`;

const REMOVALS_AT_ONCE = 32;

/** The half of the store that lives in DynamoDB. Each collection and each shard has a partition of its own. */
export function tableStore(
  client: DynamoDBClient,
  TableName: string,
): Pick<Store, "records" | "verdicts" | "removeVerdicts"> {
  const recordKey = (collection: string, id: string) => ({ pk: { S: `records/${collection}` }, sk: { S: id } });

  const locate = (place: string): string => `${place} in the table ${TableName}`;
  const decode = <T>(item: Item, schema: z.ZodType<T>): T =>
    unseal(item.value.S, placeOf(item), schema, locate(placeOf(item)));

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

  async function readPartition(pk: string): Promise<Item[]> {
    const pages = paginateQuery(
      { client },
      {
        TableName,
        KeyConditionExpression: "pk = :pk",
        ExpressionAttributeValues: { ":pk": { S: pk } },
        ConsistentRead: true,
      },
    );
    const items: Item[] = [];
    for await (const page of pages) for (const item of page.Items ?? []) items.push(Item.parse(item));
    return items;
  }

  async function removeItems(keys: Key[]): Promise<void> {
    const remove = ({ pk, sk }: Key): Promise<unknown> =>
      client.send(new DeleteItemCommand({ TableName, Key: { pk, sk } }));
    await pMap(keys, remove, { concurrency: REMOVALS_AT_ONCE });
  }

  return {
    records: {
      async get(collection, id, schema) {
        const item = await readRecord(collection, id);
        return item && decode(item, schema);
      },
      update: (collection, id, schema, change) =>
        retryRaces("ConditionalCheckFailedException", async () => {
          const seen = await readRecord(collection, id);
          const next = change(seen && decode(seen, schema));
          const text = seal(next, placeOf(recordKey(collection, id)));
          if (text !== seen?.value.S) await replaceRecord(collection, id, seen, text);
          return next;
        }),
      ids: async (collection) => (await readPartition(`records/${collection}`)).map(({ sk }) => sk.S),
      list: async (collection, schema, onDamage) =>
        (await readPartition(`records/${collection}`)).flatMap((item) =>
          soundOnly(() => decode(item, schema), onDamage && ((damage) => onDamage(damage, item.sk.S))),
        ),
      remove: async (collection, id) =>
        removeItems(id === undefined ? await readPartition(`records/${collection}`) : [recordKey(collection, id)]),
    },
    verdicts(shard) {
      const pk = `verdicts/${shardPath(shard)}`;
      return {
        all: async (schema, onDamage) =>
          (await readPartition(pk)).flatMap((item) => soundOnly(() => decode(item, schema), onDamage)),
        async put(verdict) {
          const key = { pk: { S: pk }, sk: { S: String(verdict.row).padStart(8, "0") } };
          await client.send(
            new PutItemCommand({ TableName, Item: { ...key, value: { S: seal(verdict, placeOf(key)) } } }),
          );
        },
        async discard(schema, rows) {
          const isKept = (item: Item): boolean =>
            soundOnly(
              () => decode(item, schema),
              () => {},
            ).some(({ row }) => !rows.includes(row));
          await removeItems((await readPartition(pk)).filter((item) => !isKept(item)));
        },
        locate: () => locate(pk),
        close() {},
      };
    },
    async removeVerdicts(run, shards) {
      for (const shard of shards) await removeItems(await readPartition(`verdicts/${run}/${shard}`));
    },
  };
}
