/* CSV files. One pass checks the rows and finds each column's type, and a second one stores the values. */
#include "data/column.h"
#include "data/footer.h"
#include "data/release.h"
#include "data/rows.h"

#include <string.h>

typedef struct Column {
    const Text *heading;
    const Text *name; /* NULL if it is not wanted */
    Tally tally;
    ColumnType type;
    bool quotes_words; /* as R does, which writes a missing one as a bare NA */
} Column;

typedef struct Sheet {
    const Request *request;
    char *text, *end;
    Layout layout;
    Column *columns;
    Value *arrays; /* of the columns that are wanted */
    Footer footer;
    size_t width;  /* of the header */
    size_t needed; /* cells in a row: up to the last heading */
    size_t length; /* of each column */
    VECTOR(RowRun) runs;
    Error *error;
} Sheet;

static const struct {
    const char *cause, *hint;
} FLAWS[] = {
    [FLAW_NOT_NUMBER] = {"is not a number, unlike the rest of its column",
                         "correct it, or leave the cell empty if the value is missing; if the column holds "
                         "labels, bind the file as a table with `--data NAME=FILE`"},
    [FLAW_NOT_BOOLEAN] = {"is not true or false, unlike the rest of its column",
                          "correct it, or leave the cell empty if the value is missing"},
    [FLAW_MIXED_MARKS] = {"has another decimal mark than the rest of its column",
                          "use decimal points throughout, or decimal commas throughout"},
    [FLAW_AMBIGUOUS] =
        {"is ambiguous: its mark may set off thousands or decimals",
         "save the file with decimal points, no thousands separators and commas between cells"},
};

/* Makes every line end in LF, in place. Returns the new end. */
static char *unify_line_ends(char *text, char *end) {
    char *out = memchr(text, '\r', (size_t)(end - text));
    if (!out)
        return end;
    for (const char *next = out; next < end;) {
        size_t returns = *next == '\r' ? strspn(next, "\r") : 0;
        if (!returns)
            *out++ = *next++;
        else if (*(next += returns) != '\n')
            out = (char *)memset(out, '\n', returns) + returns;
    }
    *out = '\0';
    return out;
}

static Phrase describe_place(const Sheet *sheet, size_t row, size_t position) {
    Buffer text = {};
    buffer_format(&text, "row %zu, column ", row);
    if (position < sheet->width && sheet->columns[position].heading->length)
        buffer_append_string(&text, sheet->columns[position].heading->bytes);
    else
        buffer_format(&text, "%zu", position + 1);
    return phrase_take(&text);
}

static bool refuse_cell(const Sheet *sheet, size_t row, size_t position, const char *cause) {
    return error_set(sheet->error, NO_SPAN, "%s, %s: %s", sheet->request->label,
                     describe_place(sheet, row, position).text, cause);
}

static bool check_encoding(const Sheet *sheet) {
    char *fault = sheet->text + data_valid_length(sheet->text, (size_t)(sheet->end - sheet->text));
    if (fault == sheet->end)
        return true;
    const char *cause = *fault ? "the text is not UTF-8" : "a NUL byte is not UTF-8 text";
    *fault = '?';
    Rows rows;
    rows_open(&rows, sheet->text, fault + 1, sheet->layout.delimiter, 0);
    while (rows_next(&rows))
        continue;
    refuse_cell(sheet, rows.number, rows.cells.count - !rows.broken, cause);
    rows_close(&rows);
    return data_hint_encoding(sheet->error);
}

static bool check_quotes(const Sheet *sheet, const Rows *rows) {
    if (!rows->broken)
        return true;
    refuse_cell(sheet, rows->number, rows->cells.count, "a quote opens the cell but does not close it");
    return error_hint(sheet->error, "end the cell with a quote, and write a quote within it twice");
}

static bool read_header(Sheet *sheet, Rows *rows) {
    rows_next(rows);
    if (!check_quotes(sheet, rows))
        return false;
    size_t skipped = sheet->layout.row_names;
    sheet->width = rows->cells.count + skipped;
    sheet->columns = NEW(Column, sheet->width);
    for (size_t position = 0; position < sheet->width; position++) {
        const char *heading = position < skipped ? "" : rows_heading(rows, position - skipped);
        sheet->columns[position].heading = text_intern_string(sheet->request->dataset->interner, heading);
        if (*heading) {
            sheet->needed = position + 1;
            dataset_offer_name(sheet->request->dataset, heading);
        }
    }
    return true;
}

static bool refuse_twins(const Sheet *sheet, size_t first, size_t second) {
    const Text *one = sheet->columns[first].heading;
    const Text *other = sheet->columns[second].heading;
    error_set(sheet->error, NO_SPAN, "%s, row %zu: columns %zu and %zu, `%s` and `%s`, %s",
              sheet->request->label, sheet->layout.rows_before + 1, first + 1, second + 1, one->bytes,
              other->bytes, one == other ? "have the same name" : "differ only in letter case");
    return error_hint(sheet->error, "rename or remove one of them");
}

static bool choose_all_columns(Sheet *sheet) {
    size_t *seen = NEW(size_t, sheet->request->dataset->interner->count);
    bool distinct = true;
    for (size_t position = 0; distinct && position < sheet->width; position++) {
        const Text *heading = sheet->columns[position].heading;
        if (!heading->length)
            continue;
        distinct = !seen[heading->id] || refuse_twins(sheet, seen[heading->id] - 1, position);
        seen[heading->id] = position + 1;
        sheet->columns[position].name = heading;
    }
    free(seen);
    return distinct;
}

/* Letter case is ignored, unless the model has a name for each spelling. */
static bool answers_to(const Request *request, const Text *heading, const Text *name) {
    if (heading == name)
        return true;
    if (strcasecmp(heading->bytes, name->bytes) != 0 || dataset_own_binding(request->dataset, name))
        return false;
    for (size_t index = 0; index < request->wanted_count; index++)
        if (request->wanted[index] == heading)
            return false;
    return true;
}

static bool choose_wanted_columns(Sheet *sheet) {
    const Request *request = sheet->request;
    for (size_t index = 0; index < request->wanted_count; index++) {
        size_t found = SIZE_MAX;
        for (size_t position = 0; position < sheet->width; position++) {
            Column *column = &sheet->columns[position];
            if (!answers_to(request, column->heading, request->wanted[index]))
                continue;
            if (found != SIZE_MAX)
                return refuse_twins(sheet, found, position);
            found = position;
            column->name = request->wanted[index];
        }
    }
    return true;
}

static bool check_width(const Sheet *sheet, const Rows *rows) {
    size_t count = rows->cells.count;
    size_t position = count < sheet->needed ? count : sheet->width;
    while (position < count && !*rows_cell(rows, position))
        position++;
    if (count >= sheet->needed && position >= count)
        return true;
    char cause[96];
    snprintf(cause, sizeof cause, "the row has %zu cell%s, but the header has %zu", count,
             count == 1 ? "" : "s", sheet->width);
    refuse_cell(sheet, rows->number, position, cause);
    if (!sheet->length && count == sheet->width + 1)
        return error_hint(sheet->error,
                          "put quotes around a cell that contains the delimiter; if the rows start "
                          "with names, start the header with an empty cell (in R, `col.names = NA`)");
    return error_hint(sheet->error,
                      count < sheet->needed
                          ? "give a missing value an empty cell, and remove notes below the table"
                          : "put quotes around a cell that contains the delimiter");
}

/* As in files that were joined end to end. In a table of words alone, such a row may be data. */
static bool repeats_header(const Sheet *sheet, const Rows *rows) {
    size_t skipped = sheet->layout.row_names;
    bool same = sheet->layout.has_values && rows->cells.count + skipped == sheet->width;
    for (size_t position = 0; same && position < rows->cells.count; position++)
        same = !strcmp(rows_heading(rows, position), sheet->columns[skipped + position].heading->bytes);
    return same;
}

/* A line as wide as the table may be data whose label starts with `#`. */
static bool is_comment(const Sheet *sheet, const Rows *rows) {
    return line_is_comment(rows->start) && rows->cells.count != sheet->width &&
           rows->cells.count != sheet->needed;
}

/* In a file of one column, a blank line is a missing value, unless only blank lines follow. */
static bool is_data(const Sheet *sheet, const Rows *rows) {
    if (sheet->width == 1)
        return rows->filled || rows->cells.count == 1;
    return rows->filled && !is_comment(sheet, rows) && !repeats_header(sheet, rows);
}

static bool place_row(Sheet *sheet, size_t row) {
    const RowRun *run = &sheet->runs.items[sheet->runs.count - 1];
    size_t skipped = row - (run->row + sheet->length - run->index);
    if (sheet->width == 1)
        sheet->length += skipped;
    else if (skipped)
        VECTOR_PUSH(sheet->runs, (RowRun){sheet->length, row});
    if (++sheet->length <= ARRAY_LENGTH_LIMIT)
        return true;
    return error_set(sheet->error, NO_SPAN, "%s has more than the limit of %d rows", sheet->request->label,
                     ARRAY_LENGTH_LIMIT);
}

static bool needs_quotes(const Sheet *sheet, const char *cell) {
    return strpbrk(cell, (char[]){sheet->layout.delimiter, '"', '\n', '\0'});
}

static bool survey_rows(Sheet *sheet, Rows *rows) {
    VECTOR_PUSH(sheet->runs, (RowRun){0, rows->number + 1});
    Tally file = {};
    while (rows_next(rows)) {
        if (!rows->broken && !is_data(sheet, rows))
            continue;
        if (!check_quotes(sheet, rows) || !check_width(sheet, rows) || !place_row(sheet, rows->number))
            return false;
        for (size_t position = 0; position < sheet->needed; position++) {
            Spelling spelling = spelling_of(rows_cell(rows, position));
            Column *column = &sheet->columns[position];
            if (spelling == SPELLING_TEXT && !column->tally.counts[spelling])
                column->quotes_words =
                    rows_is_quoted(rows, position) && !needs_quotes(sheet, rows_cell(rows, position));
            tally_add(&column->tally, spelling, sheet->length - 1);
            file.counts[spelling]++;
        }
        footer_add_row(&sheet->footer, rows, sheet->width, sheet->length - 1);
    }
    char mark = tally_decimal_mark(&file, sheet->layout.delimiter);
    for (Column *column = sheet->columns; column < sheet->columns + sheet->needed; column++)
        column->type = column_type(&column->tally, mark);
    return true;
}

static void open_at_header(const Sheet *sheet, Rows *rows) {
    rows_open(rows, sheet->layout.header, sheet->end, sheet->layout.delimiter, sheet->layout.rows_before);
}

static bool survey(Sheet *sheet) {
    if (!sheet->layout.header) {
        error_set(sheet->error, NO_SPAN, "%s has no header", sheet->request->label);
        return error_hint(sheet->error, "add a first row that names the columns");
    }
    Rows rows;
    open_at_header(sheet, &rows);
    bool sound = read_header(sheet, &rows) &&
                 (sheet->request->whole ? choose_all_columns(sheet) : choose_wanted_columns(sheet)) &&
                 survey_rows(sheet, &rows);
    rows_close(&rows);
    return sound;
}

static Value read_cell(const Sheet *sheet, Rows *rows, size_t position) {
    const Column *column = &sheet->columns[position];
    const char *cell = rows->filled ? rows_cell(rows, position) : "";
    if (column->quotes_words && !strcmp(cell, "NA") && !rows_is_quoted(rows, position))
        return value_missing();
    return column_value(&column->type, cell, sheet->request->dataset->interner);
}

static void store_values(Sheet *sheet) {
    sheet->arrays = NEW(Value, sheet->needed);
    for (size_t position = 0; position < sheet->needed; position++) {
        const Column *column = &sheet->columns[position];
        ValueType type = tally_values(&column->tally) == sheet->length ? column->type.type : VALUE_NONE;
        if (column->name)
            sheet->arrays[position] = dataset_new_array(sheet->request->dataset, type, sheet->length);
    }
    Rows rows;
    open_at_header(sheet, &rows);
    rows_next(&rows);
    char *held = sheet->end - sheet->text > RELEASE_THRESHOLD ? sheet->text : NULL;
    for (size_t index = 0; index < sheet->length && rows_next(&rows);) {
        if (sheet->width > 1 && !is_data(sheet, &rows))
            continue;
        for (size_t position = 0; position < sheet->needed; position++)
            if (sheet->arrays[position].type)
                array_put(sheet->arrays[position], index, read_cell(sheet, &rows, position));
        index++;
        release_input(&held, rows.next);
    }
    rows_close(&rows);
}

static bool check_flaw(const Sheet *sheet, size_t position, const Origin *origin) {
    const Column *column = &sheet->columns[position];
    Flaw flaw = column->type.flaw;
    if (!FLAWS[flaw].cause)
        return true;
    Buffer cause = {};
    buffer_format(&cause, "%s %s",
                  value_brief(array_item(sheet->arrays[position], column->type.culprit)).text,
                  FLAWS[flaw].cause);
    refuse_cell(sheet, origin_row(origin, column->type.culprit), position, cause.bytes);
    buffer_free(&cause);
    return error_hint(sheet->error, "%s", FLAWS[flaw].hint);
}

static bool bind_columns(const Sheet *sheet) {
    const Request *request = sheet->request;
    Dataset *dataset = request->dataset;
    size_t count = 0;
    for (size_t position = 0; position < sheet->needed; position++)
        count += sheet->columns[position].name != NULL;
    ColumnOrigin *origins = ARENA_NEW(&dataset->arena, ColumnOrigin, count);
    Origin origin = {request->label,
                     arena_copy(&dataset->arena, sheet->runs.items, sheet->runs.count, sizeof(RowRun)),
                     sheet->runs.count, origins, request->whole ? count : 1};
    const Text **names = NULL;
    Value table = dataset_new_record(dataset, VALUE_TABLE, count, &names);
    Value *field = table.record->fields;
    for (size_t position = 0; position < sheet->needed; position++) {
        const Column *column = &sheet->columns[position];
        if (!column->name)
            continue;
        *origins++ = (ColumnOrigin){column->heading, column->type.flaw ? column->type.culprit + 1 : 0};
        *names++ = column->name;
        *field++ = sheet->arrays[position];
        if (request->whole)
            continue;
        if (!check_flaw(sheet, position, &origin) ||
            !dataset_add(dataset, column->name, sheet->arrays[position], origin, sheet->error))
            return false;
        origin.columns++;
    }
    return !request->whole || dataset_add(dataset, request->whole, table, origin, sheet->error);
}

bool data_read_csv(const Request *request, char *text, size_t length, Error *error) {
    Sheet sheet = {
        .request = request, .text = text, .end = unify_line_ends(text, text + length), .error = error};
    sheet.layout = layout_find(request, text, sheet.end);
    bool read = check_encoding(&sheet) && survey(&sheet);
    if (read) {
        store_values(&sheet);
        read = footer_check(&sheet.footer, request->label, sheet.arrays, sheet.needed, error) &&
               bind_columns(&sheet);
    }
    free(sheet.columns);
    free(sheet.arrays);
    free(sheet.runs.items);
    return read;
}
