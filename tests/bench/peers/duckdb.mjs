// Runs one query on one thread, and prints its rows.
import { DuckDBInstance } from '@duckdb/node-api';

const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });
const result = await (await instance.connect()).runAndReadAll(process.argv[2]);
console.log(result.getRows().join('\n'));
