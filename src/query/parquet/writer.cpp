// The program that writes one Parquet file.

#include <arrow/api.h>
#include <arrow/io/file.h>
#include <parquet/arrow/writer.h>

#include <cstdio>
#include <span>

#include "query/parquet/protocol.h"

namespace {

namespace protocol = waitscope::query::parquet;
using arrow::Result;
using arrow::Status;

Status read_bytes(void* into, size_t size) {
    return ::fread_unlocked(into, 1, size, stdin) == size ? Status::OK()
                                                          : Status::IOError("the rows end early");
}

template <class Builder, class Cell>
Status append(Builder& builder, Cell& cell) {
    ARROW_RETURN_NOT_OK(read_bytes(&cell, sizeof(cell)));
    return builder.Append(cell);
}

Status append(arrow::StringBuilder& builder, std::string& cell) {
    uint32_t length = 0;
    ARROW_RETURN_NOT_OK(read_bytes(&length, sizeof(length)));
    cell.resize(length);
    ARROW_RETURN_NOT_OK(read_bytes(cell.data(), length));
    return builder.Append(cell);
}

template <class Builder, class Cell>
Result<std::shared_ptr<arrow::Array>> read_cells(uint64_t count) {
    Builder builder;
    Cell cell{};
    for (uint64_t row = 0; row < count; ++row) {
        uint8_t has_value = 0;
        ARROW_RETURN_NOT_OK(read_bytes(&has_value, 1));
        ARROW_RETURN_NOT_OK(has_value != 0 ? append(builder, cell) : builder.AppendNull());
    }
    return builder.Finish();
}

Result<std::shared_ptr<arrow::Array>> read_column(char type, uint64_t count) {
    if (type == protocol::text) {
        return read_cells<arrow::StringBuilder, std::string>(count);
    }
    return type == protocol::real ? read_cells<arrow::DoubleBuilder, double>(count)
                                  : read_cells<arrow::Int64Builder, int64_t>(count);
}

std::shared_ptr<arrow::Schema> schema_of(std::span<char*> columns) {
    arrow::FieldVector fields;
    for (const char* column : columns) {
        const auto& number = column[0] == protocol::real ? arrow::float64() : arrow::int64();
        fields.push_back(
            arrow::field(column + 1, column[0] == protocol::text ? arrow::utf8() : number));
    }
    return arrow::schema(fields, arrow::key_value_metadata({"waitscope.format"}, {"1"}));
}

// Returns false after the last batch.
Result<bool> copy_batch(std::span<char*> columns, parquet::arrow::FileWriter& writer) {
    uint64_t count = 0;
    ARROW_RETURN_NOT_OK(read_bytes(&count, sizeof(count)));
    if (count == 0) {
        return false;
    }
    arrow::ArrayVector arrays;
    for (const char* column : columns) {
        ARROW_ASSIGN_OR_RAISE(arrays.emplace_back(), read_column(column[0], count));
    }
    ARROW_RETURN_NOT_OK(
        writer.WriteTable(*arrow::Table::Make(writer.schema(), arrays), protocol::rows_per_batch));
    return true;
}

Status write_file(const char* path, std::span<char*> columns) {
    parquet::WriterProperties::Builder properties;
    if (arrow::util::Codec::IsAvailable(arrow::Compression::SNAPPY)) {
        properties.compression(arrow::Compression::SNAPPY);
    }
    ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::FileOutputStream::Open(path));
    ARROW_ASSIGN_OR_RAISE(
        const auto writer,
        parquet::arrow::FileWriter::Open(
            *schema_of(columns), arrow::default_memory_pool(), file, properties.build(),
            parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    for (bool has_more = true; has_more;) {
        ARROW_ASSIGN_OR_RAISE(has_more, copy_batch(columns, *writer));
    }
    ARROW_RETURN_NOT_OK(writer->Close());
    return file->Close();
}

}  // namespace

int main(int argc, char** argv) {
    const Status status = argc > 2 ? write_file(argv[1], {argv + 2, argv + argc})
                                   : Status::Invalid("this program is for waitscope to run");
    if (!status.ok()) {
        std::fprintf(stderr, "waitscope: Arrow says: %s\n", status.ToString().c_str());
    }
    return status.ok() ? 0 : 1;
}
