// Prints what memlab makes of a heap snapshot: its totals, and what each root retains.
import memlab from "@memlab/core";

memlab.config.muteConsole = true;
const heap = await memlab.utils.getSnapshotFromFile(process.argv[2], { buildNodeIdIndex: true });
new memlab.TraceFinder().calculateAllNodesRetainedSizes(heap);

const totals = { bytes: 0, objects: 0, bodies: 0 };
heap.nodes.forEach((node) => {
  totals.bytes += node.self_size;
  totals.objects += Number(node.self_size > 0);
  totals.bodies += Number(node.getReferenceNode("body")?.name === "bytevector");
});
const roots = heap.nodes.get(0).references.map(({ toNode }) => [toNode.name, toNode.retainedSize]);
console.log(JSON.stringify({ totals, roots: Object.fromEntries(roots) }));
