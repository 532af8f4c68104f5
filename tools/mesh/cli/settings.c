/* Parses the options. */
#include "mesh/cli/settings.h"

#include "common/options.h"
#include "mesh/io/chunks.h"
#include "mesh/io/text.h"

#include <stdio.h>

static const char help[] =
    "Usage: bobbin mesh [OPTION]... FILE...\n"
    "Measure, transform and convert OBJ, STL and PLY meshes, and write GLB. A FILE may be a "
    "folder,\n"
    "a .gz file, or - for standard input. Prints vertices, faces, triangles, bounds and area\n"
    "after the operations.\n"
    "\n"
    "Operations, always done in this order:\n"
    "      --scale S|X,Y,Z      scale about the origin; a mirror keeps faces outward\n"
    "      --rotate X,Y,Z       rotate by these degrees about x, then y, then z\n"
    "      --center             move the middle of the bounds to the origin\n"
    "      --translate X,Y,Z    move by this much\n"
    "      --float              round coordinates to 32-bit floats\n"
    "      --weld[=EPS]         merge vertices that are equal, or at most EPS apart\n"
    "      --triangulate        cut polygons into triangles, concave ones too\n"
    "      --normals            compute smooth vertex normals\n"
    "      --smoothing-groups   compute them, with hard edges between OBJ's smoothing groups\n"
    "      --crease DEGREES     compute them, with hard edges where faces bend by more than this\n"
    "      --split              give each vertex one normal and one texture coordinate, for PLY\n"
    "\n"
    "Output:\n"
    "  -o, --output OUT         write to a file, to a folder, or with - to standard output\n"
    "      --format FORMAT      obj, stl, ply or glb; by default from OUT's extension, which\n"
    "                           .gz may follow\n"
    "      --ascii              write STL and PLY as text, not binary\n"
    "      --byte-order ORDER   little or big, for binary PLY; by default as the input\n"
    "      --check              add open, non-manifold and flipped edges, degenerate faces, "
    "parts,\n"
    "                           watertightness and volume to the figures\n"
    "      --json               print figures, notes and errors as one JSON object a line\n"
    "\n"
    "Other options:\n"
    "      --strict             refuse a file with a flaw that would be ignored with a note\n"
    "      --files-from LIST    also read the files named in LIST, one a line; - is standard "
    "input\n"
    "  -0, --null               the names in LIST end in zero bytes, as from find -print0\n"
    "  -j, --jobs N             compute on N threads; by default on every usable CPU\n"
    "      --chunk-size BYTES   how much text each job parses; 262144\n"
    "  -h, --help               show this help\n"
    "  -V, --version            show the version\n"
    "\n"
    "Exit status: 0 if all went well, 1 if a file failed, 2 for wrong usage.\n"
    "\n"
    "Examples:\n"
    "  bobbin mesh model.obj\n"
    "  bobbin mesh --scale 25.4 --rotate 90,0,0 --center -o print.stl model.obj\n"
    "  bobbin mesh --weld --normals -o smooth.ply part.stl\n"
    "  bobbin mesh --check part.stl\n"
    "  bobbin mesh --weld --crease 30 -o web/part.glb part.stl\n"
    "  bobbin mesh --format ply -o converted/ scans/\n"
    "  find . -name '*.stl' | bobbin mesh --json --files-from -\n";

enum {
    OPTION_SCALE = 256,
    OPTION_ROTATE,
    OPTION_TRANSLATE,
    OPTION_FILES_FROM, /* up to here, a second use would silently undo the first */
    OPTION_CENTER,
    OPTION_WELD,
    OPTION_TRIANGULATE,
    OPTION_NORMALS,
    OPTION_FORMAT,
    OPTION_ASCII,
    OPTION_BYTE_ORDER,
    OPTION_JSON,
    OPTION_CHUNK_SIZE,
    OPTION_FLOAT,
    OPTION_SMOOTHING_GROUPS,
    OPTION_CREASE,
    OPTION_SPLIT,
    OPTION_CHECK,
    OPTION_STRICT,
};

static const struct option words[] = {
    {"scale", required_argument, NULL, OPTION_SCALE},
    {"rotate", required_argument, NULL, OPTION_ROTATE},
    {"translate", required_argument, NULL, OPTION_TRANSLATE},
    {"files-from", required_argument, NULL, OPTION_FILES_FROM},
    {"center", no_argument, NULL, OPTION_CENTER},
    {"weld", optional_argument, NULL, OPTION_WELD},
    {"triangulate", no_argument, NULL, OPTION_TRIANGULATE},
    {"normals", no_argument, NULL, OPTION_NORMALS},
    {"smoothing-groups", no_argument, NULL, OPTION_SMOOTHING_GROUPS},
    {"crease", required_argument, NULL, OPTION_CREASE},
    {"split", no_argument, NULL, OPTION_SPLIT},
    {"float", no_argument, NULL, OPTION_FLOAT},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"strict", no_argument, NULL, OPTION_STRICT},
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"ascii", no_argument, NULL, OPTION_ASCII},
    {"byte-order", required_argument, NULL, OPTION_BYTE_ORDER},
    {"json", no_argument, NULL, OPTION_JSON},
    {"null", no_argument, NULL, '0'},
    {"jobs", required_argument, NULL, 'j'},
    {"chunk-size", required_argument, NULL, OPTION_CHUNK_SIZE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

/* Returns how many numbers the text has between commas, or 0 if it is not one to three of them. */
static int parse_numbers(const char *text, vec3 *numbers) {
    for (int count = 0; count < 3; count++) {
        text = parse_real_general(skip_blanks(text), &numbers->at[count]);
        if (text && *(text = skip_blanks(text)) == '\0')
            return count + 1;
        if (!text || *text++ != ',')
            break;
    }
    return 0;
}

static int parse_triple(const char *option, const char *text, vec3 *triple) {
    if (parse_numbers(text, triple) == 3)
        return SETTINGS_PROCEED;
    return options_error("%s takes three numbers, as in 1.5,0,-2, not '%s'", option, text);
}

static int parse_scale(const char *text, vec3 *scale) {
    int count = parse_numbers(text, scale);
    if (count != 1 && count != 3)
        return options_error("--scale takes one number or three, as in 0.5 or 1,1,-1, not '%s'",
                             text);
    if (count == 1)
        scale->at[1] = scale->at[2] = scale->at[0];
    if (scale->at[0] == 0 || scale->at[1] == 0 || scale->at[2] == 0)
        return options_error("--scale must not be 0 on any axis: that would flatten the mesh");
    return SETTINGS_PROCEED;
}

static int parse_weld(const char *text, struct edits *edits) {
    vec3 numbers = {{0}};
    if (text && (parse_numbers(text, &numbers) != 1 || numbers.at[0] < 0))
        return options_error("--weld takes a distance of 0 or more, as in --weld=1e-6, not '%s'",
                             text);
    edits->weld = true;
    edits->weld_distance = numbers.at[0];
    return SETTINGS_PROCEED;
}

static int parse_crease(const char *text, struct edits *edits) {
    vec3 numbers;
    if (parse_numbers(text, &numbers) != 1 || numbers.at[0] < 0 || numbers.at[0] > 180)
        return options_error("--crease takes an angle from 0 to 180 degrees, not '%s'", text);
    edits->crease = true;
    edits->crease_degrees = numbers.at[0];
    return SETTINGS_PROCEED;
}

static int parse_byte_order(const char *text, enum encoding *order) {
    if (strcmp(text, "big") != 0 && strcmp(text, "little") != 0)
        return options_error("--byte-order takes little or big, not '%s'", text);
    *order = *text == 'b' ? ENCODING_BIG_ENDIAN : ENCODING_LITTLE_ENDIAN;
    return SETTINGS_PROCEED;
}

static bool *switch_for(struct settings *settings, int option) {
    return option == OPTION_CENTER             ? &settings->edits.center
           : option == OPTION_TRIANGULATE      ? &settings->edits.triangulate
           : option == OPTION_NORMALS          ? &settings->edits.normals
           : option == OPTION_SMOOTHING_GROUPS ? &settings->edits.smoothing_groups
           : option == OPTION_SPLIT            ? &settings->edits.split
           : option == OPTION_FLOAT            ? &settings->edits.to_float
           : option == OPTION_CHECK            ? &settings->check
           : option == OPTION_STRICT           ? &settings->strict
           : option == OPTION_ASCII            ? &settings->target.ascii
           : option == OPTION_JSON             ? &settings->json
                                               : NULL;
}

static int apply(struct settings *settings, int option, const char *text) {
    switch (option) {
    case OPTION_SCALE:
        return parse_scale(text, &settings->edits.scale);
    case OPTION_ROTATE:
        return parse_triple("--rotate", text, &settings->edits.rotate);
    case OPTION_TRANSLATE:
        return parse_triple("--translate", text, &settings->edits.translate);
    case OPTION_WELD:
        return parse_weld(text, &settings->edits);
    case OPTION_CREASE:
        return parse_crease(text, &settings->edits);
    case OPTION_BYTE_ORDER:
        return parse_byte_order(text, &settings->target.byte_order);
    case OPTION_FORMAT:
        settings->target.format = format_from_word(text);
        return settings->target.format
                   ? SETTINGS_PROCEED
                   : options_error("--format takes obj, stl, ply or glb, not '%s'", text);
    case OPTION_FILES_FROM:
        settings->list = text;
        return SETTINGS_PROCEED;
    case '0':
        settings->list_separator = '\0';
        return SETTINGS_PROCEED;
    case 'o':
        settings->output = text;
        return *text ? SETTINGS_PROCEED : options_error("the name of the output is empty");
    case 'j':
        return options_parse_threads(text, &settings->threads) ? SETTINGS_PROCEED : EXIT_USAGE;
    case OPTION_CHUNK_SIZE:
        return options_parse_count("--chunk-size", text, 1, LINE_LIMIT, &settings->chunk_size)
                   ? SETTINGS_PROCEED
                   : EXIT_USAGE;
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    case 'V':
        return options_print_version();
    default:
        return EXIT_USAGE;
    }
}

static int check(const struct settings *settings) {
    const struct target *target = &settings->target;
    bool has_order = target->byte_order != ENCODING_TEXT;
    if (settings->operand_count == 0 && !settings->list)
        return options_error("no input; name a file, a folder, or - for standard input");
    if (!settings->output)
        return target->format || target->ascii || has_order
                   ? options_error("--format, --ascii and --byte-order describe the output; add -o")
                   : SETTINGS_PROCEED;
    enum format format = target->format ? target->format : format_from_path(settings->output);
    if (has_order && (target->ascii || (format && format != FORMAT_PLY)))
        return options_error("--byte-order is for binary PLY only");
    if (target->ascii && format == FORMAT_GLB)
        return options_error("--ascii is not for GLB, which is always binary");
    if (settings->edits.split && format == FORMAT_OBJ)
        return options_error(
            "--split is not for OBJ, whose faces choose their own normals and texture coordinates");
    return SETTINGS_PROCEED;
}

int settings_parse(struct settings *settings, int argc, char **argv) {
    *settings = (struct settings){
        .edits = NO_EDITS, .list_separator = '\n', .chunk_size = DEFAULT_CHUNK_SIZE};
    bool seen[OPTION_FILES_FROM - OPTION_SCALE + 1] = {0};
    optind = 0;
    for (int option; (option = options_next(argc, argv, ":o:0j:hV", words)) != -1;) {
        if (option >= OPTION_SCALE && option <= OPTION_FILES_FROM) {
            if (seen[option - OPTION_SCALE])
                return options_error("--%s is given twice", words[option - OPTION_SCALE].name);
            seen[option - OPTION_SCALE] = true;
        }
        bool *flag = switch_for(settings, option);
        int status = flag ? SETTINGS_PROCEED : apply(settings, option, optarg);
        if (flag)
            *flag = true;
        if (status != SETTINGS_PROCEED)
            return status;
    }
    settings->edits.normals |= settings->edits.smoothing_groups || settings->edits.crease;
    settings->operands = argv + optind;
    settings->operand_count = (size_t)(argc - optind);
    return check(settings);
}
