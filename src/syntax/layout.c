/* Writes a source's words in order, so only the space between them can change. */
#include "syntax/layout.h"

#include "syntax/wording.h"

enum {
    INDENT = 2,
    DEEPEST_INDENT = 60, /* so that the output grows no faster than the source */
    COMMENT_GAP = 2,
    WIDEST_ALIGNED = 72, /* a longer line does not push its neighbours' comments to the right */
};

/* The place of a comment that follows code. */
typedef struct Margin {
    size_t offset, line, column, indent;
} Margin;

typedef struct Writer {
    const char *source;
    const Word *words;
    const Comment *comments;
    uint32_t comments_written;
    Buffer text; /* with no space yet at the margins */
    VECTOR(Margin) margins;
    size_t line, column, indent;
    bool block_is_new; /* no line has begun in it */
} Writer;

static void append_spaces(Buffer *text, size_t count) {
    buffer_format(text, "%*s", (int)count, "");
}

static void start_line(Writer *writer, size_t indent, bool after_blank) {
    size_t newlines = !writer->text.length ? 0 : 1 + (after_blank && !writer->block_is_new);
    buffer_append(&writer->text, "\n\n", newlines);
    writer->line += newlines;
    writer->column = writer->indent = indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT;
    writer->block_is_new = false;
    append_spaces(&writer->text, writer->indent);
}

/* Writes those that come before the word. If there are any, the word must start a line. */
static bool write_comments(Writer *writer, const Word *word, size_t indent) {
    bool any = writer->comments_written < word->comments;
    for (; writer->comments_written < word->comments; writer->comments_written++) {
        const Comment *comment = &writer->comments[writer->comments_written];
        if (comment->trails)
            VECTOR_PUSH(writer->margins,
                        (Margin){writer->text.length, writer->line, writer->column, writer->indent});
        else
            start_line(writer, indent, comment->after_blank && word->joint == JOINT_LINE);
        buffer_append(&writer->text, writer->source + comment->start, comment->end - comment->start);
    }
    return any;
}

static void write_gap(Writer *writer, const Word *word, size_t indent, bool breaks) {
    if (write_comments(writer, word, indent) || breaks) {
        start_line(writer, indent, word->after_blank && word->joint == JOINT_LINE);
    } else if (word->spaced) {
        buffer_append(&writer->text, " ", 1);
        writer->column++;
    }
}

static void write_word(Writer *writer, const Word *word) {
    buffer_append(&writer->text, writer->source + word->start, word->end - word->start);
    writer->column += word->right - word->left;
}

/* Its comments are indented as the contents are. */
static void write_closing(Writer *writer, const Word *closing, size_t indent, bool breaks) {
    if (write_comments(writer, closing, indent + INDENT) || breaks)
        start_line(writer, indent, false);
    write_word(writer, closing);
}

/* The next word that is not inside this one's brackets. */
static const Word *skip(const Writer *writer, const Word *word) {
    return writer->words + word->last + 1;
}

/* With what must follow them on their line. */
static uint64_t width_of(const Writer *writer, const Word *first, const Word *end) {
    return writer->words[end->reach - 1].right - first->left;
}

static Joint loosest_joint(const Writer *writer, const Word *first, const Word *end) {
    Joint loosest = JOINT_FIRM;
    for (const Word *word = skip(writer, first); word < end; word = skip(writer, word))
        if (word->joint < loosest)
            loosest = word->joint;
    return loosest;
}

static void write_stretch(Writer *writer, const Word *first, const Word *end, size_t hang);

/* Writes the parts between the joints of one kind. New lines start at `indent`. */
static void write_parts(Writer *writer, const Word *first, const Word *end, Joint joint, size_t indent,
                        size_t hang) {
    for (const Word *part = first, *next = first; part < end; part = next) {
        do
            next = skip(writer, next);
        while (next < end && next->joint != joint);
        if (part > first) {
            bool stays = part->fills && writer->column + 1 + width_of(writer, part, next) <= LAYOUT_WIDTH;
            write_gap(writer, part, indent, joint_breaks(joint) && !stays);
        }
        write_stretch(writer, part, next, hang);
    }
}

static void write_bracket(Writer *writer, const Word *opening) {
    const Word *first = opening + 1;
    const Word *closing = writer->words + opening->last;
    size_t indent = writer->indent;
    write_word(writer, opening);
    if (first < closing) {
        write_gap(writer, first, indent + INDENT, first->joint == JOINT_EDGE);
        write_parts(writer, first, closing, JOINT_ITEM, indent + INDENT, INDENT);
    }
    write_closing(writer, closing, indent, closing->joint == JOINT_EDGE);
}

/* The gap before `first` is already written. Lines that go on with the stretch are indented by `hang`. */
static void write_stretch(Writer *writer, const Word *first, const Word *end, size_t hang) {
    size_t indent = writer->indent + hang;
    if (writer->column + width_of(writer, first, end) <= LAYOUT_WIDTH) {
        for (const Word *word = first; word < end; word++) {
            if (word > first)
                write_gap(writer, word, indent, false);
            write_word(writer, word);
        }
    } else if (skip(writer, first) < end) {
        write_parts(writer, first, end, loosest_joint(writer, first, end), indent, hang);
    } else if (first + 1 < end) {
        write_bracket(writer, first);
    } else {
        write_word(writer, first);
    }
}

static void write_statements(Writer *writer, const Word *first, const Word *end, size_t indent);

static void write_block(Writer *writer, const Word *opening, size_t indent) {
    const Word *closing = writer->words + opening->last;
    write_gap(writer, opening, indent, false);
    write_word(writer, opening);
    writer->block_is_new = true;
    write_statements(writer, opening + 1, closing, indent + INDENT);
    write_closing(writer, closing, indent, opening + 1 < closing);
    writer->block_is_new = false;
}

static void write_statements(Writer *writer, const Word *first, const Word *end, size_t indent) {
    for (const Word *word = first, *next = first; word < end; word = next) {
        do
            next = skip(writer, next);
        while (next->joint != JOINT_LINE && !word_opens_block(next));
        if (word > first && word->kind == TOKEN_MINUS) { /* it would go on from the line before */
            buffer_append(&writer->text, ";", 1);
            writer->column++;
        }
        write_gap(writer, word, indent, word->joint == JOINT_LINE);
        bool is_header = word_opens_block(next);
        write_stretch(writer, word, next, is_header ? 2 * INDENT : INDENT);
        if (is_header) {
            write_block(writer, next, indent);
            next = skip(writer, next);
        }
    }
}

static bool are_aligned(const Margin *above, const Margin *below) {
    return below->line == above->line + 1 && below->indent == above->indent &&
           above->column <= WIDEST_ALIGNED && below->column <= WIDEST_ALIGNED;
}

static void align_comments(const Writer *writer, Buffer *formatted) {
    const Margin *margins = writer->margins.items;
    const char *text = buffer_string(&writer->text);
    size_t copied = 0;
    for (size_t index = 0; index < writer->margins.count;) {
        size_t end = index + 1;
        size_t column = margins[index].column;
        for (; end < writer->margins.count && are_aligned(&margins[end - 1], &margins[end]); end++)
            column = margins[end].column > column ? margins[end].column : column;
        for (; index < end; index++) {
            buffer_append(formatted, text + copied, margins[index].offset - copied);
            append_spaces(formatted, column - margins[index].column + COMMENT_GAP);
            copied = margins[index].offset;
        }
    }
    buffer_append(formatted, text + copied, writer->text.length - copied);
}

bool source_format(const Source *source, Buffer *formatted, Error *error) {
    Wording wording = {};
    if (!wording_read(&wording, source, error))
        return false;
    Writer writer = {
        .source = source->text, .words = wording.words.items, .comments = wording.comments.items};
    const Word *end = writer.words + wording.words.count - 1;
    write_statements(&writer, writer.words, end, 0);
    write_comments(&writer, end, 0);
    start_line(&writer, 0, false);
    align_comments(&writer, formatted);
    buffer_free(&writer.text);
    free(writer.margins.items);
    wording_free(&wording);
    return true;
}
