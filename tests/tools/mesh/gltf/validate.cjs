// @ts-check
// Prints each error that Khronos's validator finds in the GLB files under a folder, and fails if
// there is one, or no file. Usage: node validate.cjs FOLDER
const fs = require("node:fs");
const path = require("node:path");
const validator = require("gltf-validator");

/** @param {string} folder @returns {string[]} */
function findFiles(folder) {
    return fs.readdirSync(folder, {withFileTypes: true}).flatMap((entry) => {
        const name = path.join(folder, entry.name);
        return entry.isDirectory() ? findFiles(name) : name.endsWith(".glb") ? [name] : [];
    });
}

/** @param {string} folder @returns {Promise<void>} */
async function main(folder) {
    const files = findFiles(folder);
    let errors = 0, warnings = 0;
    for (const file of files) {
        const {issues} = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
        for (const issue of issues.messages)
            if (issue.severity <= 1)
                console.log(`${file}: ${issue.pointer}: ${issue.message}`);
        errors += issues.numErrors;
        warnings += issues.numWarnings;
    }
    console.log(`${files.length} files, ${errors} errors, ${warnings} warnings`);
    process.exitCode = errors > 0 || files.length === 0 ? 1 : 0;
}

main(process.argv[2]);
