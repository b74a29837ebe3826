// Parses a JSON document, and writes it again.
#include "nlohmann/json.hpp"

int main()
{
    std::string text = "[";
    for (int i = 0; i < 1500; i++)
        text += R"({"a rather long name for a key": "and a text that is as long", "ok": true, "sizes": [)" +
                std::to_string(i * 7919) + ", 2, 3]},";
    text.back() = ']';
    return nlohmann::json::parse(text).dump().empty();
}
