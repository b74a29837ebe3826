/* What HotSpot's code cache says about an address: its method, its line and the calls that were inlined there. */
#pragma once

#include "pub_tool_basics.h"

enum hotspot_code { HOTSPOT_NONE, HOTSPOT_METHOD, HOTSPOT_INTERPRETER, HOTSPOT_HELPER };

/* Call with the addresses of gHotSpotVMStructs and gHotSpotVMTypes before any code is generated. */
void hotspot_start(Addr fields, Addr types);

enum hotspot_code hotspot_code_at(Addr address);

/* 0 if @address is not in the code cache. */
UInt hotspot_position(Addr address);
