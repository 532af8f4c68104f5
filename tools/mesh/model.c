/* Picks the reader and the writer. */
#include "mesh/model.h"

#include "mesh/geometry/invalid_points.h"
#include "mesh/glb/glb.h"
#include "mesh/io/detect.h"
#include "mesh/io/gzip.h"

static enum format output_format(const struct model *model, const struct target *target) {
    return target->format ? target->format : model->format;
}

/* What a format takes from another. */
static enum keep held_by(enum format format) {
    return format == FORMAT_GLB   ? KEEP_ATTRIBUTES | KEEP_MATERIALS
           : format == FORMAT_STL ? KEEP_GEOMETRY
                                  : KEEP_ATTRIBUTES;
}

static enum keep needs_of(const struct model *model, const struct edits *edits,
                          const struct target *target) {
    enum keep keep = edits->split ? KEEP_ATTRIBUTES : KEEP_GEOMETRY;
    if (!target)
        return keep;
    if (output_format(model, target) != model->format)
        return keep | held_by(target->format);
    /* These may move a PLY file's texture coordinates between its vertices and its faces. */
    if (model->format == FORMAT_PLY && (edits->weld || edits->crease))
        keep = KEEP_ATTRIBUTES;
    return keep | KEEP_FILE | KEEP_MATERIALS;
}

static int run_reader(struct work *work, struct model *model) {
    struct source *source = &model->source;
    int status;
    if (model->format == FORMAT_OBJ) {
        status = obj_read(work, source, model->keep, &model->mesh, &model->obj);
    } else if (model->format == FORMAT_STL) {
        status = stl_read(work, source, model->encoding, model->keep, &model->mesh, &model->stl);
    } else {
        status = ply_read(work, source, model->keep, &model->mesh, &model->ply);
        model->encoding = model->ply.encoding;
    }
    model->mesh.read_vertices = model->mesh.positions.count;
    return status;
}

static int try_text(struct work *work, struct source *source, enum format format,
                    size_t *vertices) {
    struct model model = {.source = source_borrow(source),
                          .format = format,
                          .encoding = ENCODING_TEXT,
                          .keep = KEEP_GEOMETRY};
    int status = run_reader(work, &model);
    *vertices = model.mesh.read_vertices;
    model_free(&model);
    return status;
}

/* In their own format they stay, since a scan's rows and columns depend on them. */
static int set_aside_invalid_points(struct work *work, struct model *model) {
    int status = mesh_mark_invalid_points(&model->mesh, &work->fault);
    return status || model->keep & KEEP_FILE ? status : mesh_remove_invalid_points(&model->mesh);
}

static int list_materials(struct model *model) {
    if (model->format == FORMAT_OBJ)
        return obj_list_materials(&model->obj, &model->mesh, &model->materials);
    return ply_list_materials(&model->ply, &model->mesh, &model->materials);
}

int model_read(struct work *work, struct model *model, enum format named, const struct edits *edits,
               const struct target *target) {
    struct source *source = &model->source;
    int status = detect_format(work, source, named, try_text, &model->format, &model->encoding);
    if (status)
        return status;
    if (edits->split && target && output_format(model, target) == FORMAT_OBJ)
        return refuse(&work->fault, 0, "--split is not for OBJ output; add --format ply");
    model->keep = needs_of(model, edits, target);
    status = run_reader(work, model);
    if (!status && work_has_flaw(work, FLAW_NOT_FINITE))
        status = set_aside_invalid_points(work, model);
    if (!status && model->keep & KEEP_MATERIALS)
        status = list_materials(model);
    note_add_flaws(&work->notes[NOTE_IGNORED], work->flaws);
    return status ? status : source_check_unchanged(source, &work->fault);
}

/* A PLY vertex has one normal, so a hard edge needs two vertices. */
int model_edit(struct work *work, struct model *model, const struct edits *edits,
               const struct target *target) {
    int status = mesh_edit(work, &model->mesh, edits);
    if (!status && !edits->split && model->mesh.normal_groups.starts && target &&
        output_format(model, target) == FORMAT_PLY)
        status = mesh_split(work, &model->mesh);
    return status;
}

static enum encoding output_encoding(const struct model *model, const struct target *target) {
    enum format format = output_format(model, target);
    if (format == FORMAT_OBJ || target->ascii)
        return ENCODING_TEXT;
    enum encoding wanted =
        target->byte_order != ENCODING_TEXT ? target->byte_order : model->encoding;
    return format == FORMAT_PLY && wanted == ENCODING_BIG_ENDIAN ? wanted : ENCODING_LITTLE_ENDIAN;
}

/* Whether a weld chose between colours. The PLY writer compares all the values of a PLY file. */
static bool lost_merged_colours(const struct model *model) {
    const struct mesh *mesh = &model->mesh;
    if (!mesh->vertex_target || model->keep & KEEP_FILE)
        return mesh->vertex_target && model->obj.features & OBJ_HAS_COLOURS;
    for (size_t i = 0; i < mesh->colours.count; i++) {
        const colour *kept = &mesh->colours.items[vertex_origin(mesh, vertex_target(mesh, i))];
        for (int part = 0; part < 4; part++)
            if (kept->at[part] != mesh->colours.items[i].at[part])
                return true;
    }
    return false;
}

static void list_losses(const struct model *model, enum format format, struct note *losses) {
    if (format != model->format && model->format == FORMAT_OBJ)
        obj_list_losses(&model->obj, held_by(format), losses);
    if (format != model->format && model->format == FORMAT_STL)
        stl_list_losses(&model->stl, losses);
    if (format != model->format && model->format == FORMAT_PLY)
        ply_list_losses(&model->ply, held_by(format), losses);
    if (format != FORMAT_STL && lost_merged_colours(model))
        note_add(losses, "the colours of the vertices that were merged away");
}

static int run_writer(struct writer *writer, struct model *model, enum format format) {
    if (format == FORMAT_PLY)
        return ply_write(writer, &model->mesh, &model->ply);
    if (format == FORMAT_OBJ)
        return model->format == FORMAT_OBJ
                   ? obj_rewrite(writer, &model->mesh, &model->obj, &model->source)
                   : obj_write(writer, &model->mesh);
    int status = mesh_triangulate(writer->work, &model->mesh);
    if (status)
        return status;
    return format == FORMAT_STL ? stl_write(writer, &model->mesh, &model->stl)
                                : glb_write(writer, &model->mesh, &model->materials);
}

int model_write(struct writer *writer, struct model *model, const struct target *target) {
    enum format format = output_format(model, target);
    writer->encoding = output_encoding(model, target);
    list_losses(model, format, losses_of(writer));
    if (!target->compressed)
        return run_writer(writer, model, format);
    struct gzip_filter filter = {.output = *writer};
    struct writer filtered = {writer->work, writer->encoding, gzip_filter_write, &filter};
    int status = run_writer(&filtered, model, format);
    if (!status)
        status = gzip_filter_finish(&filter);
    free(filter.pending.items);
    return status;
}

void model_free(struct model *model) {
    ply_free(&model->ply);
    stl_free(&model->stl);
    obj_free(&model->obj);
    mesh_free(&model->mesh);
    source_close(&model->source);
}
