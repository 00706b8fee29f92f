#pragma once

struct Factor { int by; short over; };
