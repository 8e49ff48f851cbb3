#pragma once

#define PROB_VERSION "0.1.0"
